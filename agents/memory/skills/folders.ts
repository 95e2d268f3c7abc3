import { lstat, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { parseSkillFile, SKILL_FILE } from "../../../core/files/skill-file.ts";
import { decodeDocument } from "../../../core/util/decode.ts";
import { describeError, Refusal } from "../../../core/util/errors.ts";
import type { Skill, SkillSource } from "./skill.ts";

const LARGEST_FILE_BYTES = 1024 * 1024;
const MOST_FILES = 200;

/** Each folder in `root` that has a SKILL.md. */
export const skillsIn =
  (root: string, origin: string): SkillSource =>
  async () => {
    try {
      const names = (await readdir(root)).filter((name) => !name.startsWith(".")).sort();
      return (await Promise.all(names.map((name) => readSkill(join(root, name), name, origin)))).flat();
    } catch (error) {
      return [{ problem: `${root}: cannot be read (${describeError(error)}). Create it, or correct skills.folders.` }];
    }
  };

let builtIn: ReturnType<SkillSource> | undefined;

/** Read once, since they change only with the program. */
export const builtInSkills: SkillSource = () => {
  builtIn ??= skillsIn(fromPackageRoot("skills"), "built-in")();
  return builtIn;
};

async function readSkill(folder: string, name: string, origin: string): ReturnType<SkillSource> {
  const file = join(folder, SKILL_FILE);
  try {
    const { head, body } = parseSkillFile(await readText(file), name, file);
    const skill: Skill = {
      ...{ name, origin, body, description: head.description },
      files: async () => (await filesIn(folder)).filter((path) => path !== SKILL_FILE).slice(0, MOST_FILES),
      read: (path) => readText(join(folder, path)),
    };
    return [skill];
  } catch (error) {
    const isNoSkill = ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
    return isNoSkill ? [] : [{ problem: describeError(error) }];
  }
}

/** Hidden files are left out, and so are links, which could point anywhere. */
async function filesIn(folder: string, prefix = ""): Promise<string[]> {
  const entries = (await readdir(join(folder, prefix), { withFileTypes: true })).filter(
    ({ name }) => !name.startsWith("."),
  );
  const found = entries.map((entry) => {
    if (entry.isDirectory()) return filesIn(folder, `${prefix}${entry.name}/`);
    return entry.isFile() ? [prefix + entry.name] : [];
  });
  return (await Promise.all(found)).flat().sort();
}

async function readText(file: string): Promise<string> {
  const stats = await lstat(file);
  if (!stats.isFile()) throw new Refusal(400, "not_a_file", `${file}: is not a plain file. Copy it into the folder.`);
  if (stats.size > LARGEST_FILE_BYTES) throw new Refusal(413, "too_large", `${file}: is over 1 MiB. Split it.`);
  return decodeDocument(await readFile(file), file);
}
