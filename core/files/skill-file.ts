import { UsageError } from "../util/errors.ts";
import { splitFrontMatter } from "./front-matter.ts";

export const SKILL_FILE = "SKILL.md";

/** Reads the Agent Skills format. A skill goes by its folder's name. Throws a `UsageError` with `file` and a remedy. */
export function parseSkillFile(written: string, name: string, file = SKILL_FILE) {
  if (!/^[\p{L}\d][\p{L}\d._-]{0,63}$/u.test(name))
    throw new UsageError(`${file}: the skill's name must be up to 64 letters, digits and hyphens. Rename its folder.`);
  const { head, body, description } = splitFrontMatter(written);
  if (!description || /^-{3}$/.test(description))
    throw new UsageError(
      `${file}: description: must say what the skill is for and when to use it, between two lines of --- at the start.`,
    );
  return { head: { ...head, name, description }, body };
}
