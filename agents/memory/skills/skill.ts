import { parseSkillFile, SKILL_FILE } from "../../../core/files/skill-file.ts";
import { Refusal } from "../../../core/util/errors.ts";

export const LOAD_SKILL = "load_skill";

export interface Skill {
  name: string;
  description: string;
  /** Such as `built-in`, `shared` or `learned`. */
  origin: string;
  body: string;
  /** Its other files, as paths within its folder. */
  files(): Promise<string[]>;
  /** Called only with one of `files`. */
  read(path: string): Promise<string>;
  /** Told when an agent loads it. */
  onLoad?(): Promise<unknown>;
}

/** Asked afresh for each run, so a change needs no restart. A skill that cannot be read is a `problem`. */
export type SkillSource = () => Promise<(Skill | { problem: string })[]>;

/** A skill whose folder is kept elsewhere, given as texts by path. Throws a `UsageError` for a wrong SKILL.md. */
export function storedSkill(name: string, origin: string, texts: Record<string, string>): Skill {
  const { head, body } = parseSkillFile(texts[SKILL_FILE] ?? "", name);
  return {
    ...{ name, origin, body, description: head.description },
    files: async () => Object.keys(texts).filter((path) => path !== SKILL_FILE),
    read: async (path) => texts[path] ?? "",
  };
}

/** Only a listed file can be named, so no path leads out of the folder. */
export async function readSkillFile(skill: Skill, written: string): Promise<string> {
  const [path, files] = [written.replace(/^\.\//, ""), await skill.files()];
  if (path === SKILL_FILE) return skill.body;
  if (files.includes(path)) return skill.read(path);
  throw new Refusal(
    404,
    "no_such_file",
    `${skill.name} has no such file. It has ${[SKILL_FILE, ...files].join(", ")}.`,
  );
}
