import { parseSkillFile } from "../../../core/files/skill-file.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import { Refusal, UsageError } from "../../../core/util/errors.ts";
import { cleanText } from "../../../core/util/text.ts";
import { parsePlaybook } from "../playbooks/load.ts";
import type { LessonVersion } from "./tables.ts";

export type Texts = Pick<LessonVersion, "skill" | "playbook">;

const LONGEST_TEXT = 20_000;

/** Returns the texts as they may be stored, or throws a `Refusal` that says what to correct. */
export function validate({ redact }: Pick<Redactor, "redact">, name: string, written: Texts): Texts {
  const tidy = (text: string) =>
    redact(
      cleanText(text)
        .replace(/^\uFEFF/, "")
        .replace(/\r\n?/g, "\n"),
    );
  const [skill, playbook] = [tidy(written.skill), tidy(written.playbook)];
  try {
    if (Math.max(skill.length, playbook.length) > LONGEST_TEXT)
      throw new UsageError(`A skill or playbook may have ${LONGEST_TEXT} characters. Shorten it.`);
    if ("allowed-tools" in parseSkillFile(skill, name).head)
      throw new UsageError("SKILL.md: allowed-tools: a lesson cannot grant tools. Remove the line.");
    if (parsePlaybook(name, playbook).matchers.length === 0)
      throw new UsageError(`${name}.toml: matchers: must say which alerts the lesson is for.`);
  } catch (error) {
    throw error instanceof UsageError ? new Refusal(400, "invalid_lesson", error.message) : error;
  }
  return { skill, playbook };
}
