import { parse } from "yaml";
import { z } from "zod";
import { describeError, UsageError } from "./errors.ts";
import { oneLine } from "./text.ts";

export const SKILL_FILE = "SKILL.md";

const NAME_RULE = "must be up to 64 lower-case letters, digits and single hyphens";
const DESCRIPTION_RULE = "must say in up to 1024 characters what the skill is for and when to use it";

const headSchema = z.looseObject(
  {
    name: z
      .string(NAME_RULE)
      .max(64, NAME_RULE)
      .regex(/^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u, NAME_RULE),
    description: z.string(DESCRIPTION_RULE).overwrite(oneLine).min(1, DESCRIPTION_RULE).max(1024, DESCRIPTION_RULE),
  },
  "must start with name: and description: between two lines of ---",
);

/** Reads the Agent Skills format. Throws a `UsageError` that names `file` and a remedy. */
export function parseSkillFile(written: string, folderName: string, file = SKILL_FILE) {
  const [, yaml = "", body = ""] = /^\s*---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|$)(.*)$/s.exec(written) ?? [];
  const { data: head, error } = headSchema.safeParse(parseYaml(yaml, file));
  if (!head) {
    throw new UsageError(
      error.issues.map(({ path, message }) => `${[file, ...path].join(": ")}: ${message}.`).join("\n"),
    );
  }
  if (head.name !== folderName)
    throw new UsageError(`${file}: name: must be "${folderName}", like the skill's folder.`);
  return { head, body: body.trim() };
}

function parseYaml(yaml: string, file: string): unknown {
  try {
    return parse(yaml, { prettyErrors: false, logLevel: "error" });
  } catch (error) {
    throw new UsageError(`${file}: is not valid YAML (${describeError(error)}). Quote a value that has a colon.`);
  }
}
