import { didYouMean } from "../../../core/config/suggest.ts";
import { Refusal } from "../../../core/util/errors.ts";
import type { Parts } from "../../agents.ts";
import { builtInSkills, skillsIn } from "./folders.ts";
import { learnedSkills } from "./learned.ts";
import type { Skill, SkillSource } from "./skill.ts";

type Owner = Pick<Parts, "runtime" | "config" | "plugins">;

/** Of two skills with one name, the later source's counts, so the team's own folders come last. */
const skillSources = ({ runtime, config, plugins }: Owner): SkillSource[] => [
  builtInSkills,
  learnedSkills(runtime),
  async () => plugins.all.flatMap(({ skills }) => skills),
  ...config.skills.folders.map((folder) => skillsIn(folder, "shared")),
];

/** Every skill as it is now, by name. */
export async function readShelf(owner: Owner): Promise<{ skills: Skill[]; problems: string[] }> {
  const found = (await Promise.all(skillSources(owner).map((source) => source()))).flat();
  const byName = new Map(found.flatMap((skill) => ("problem" in skill ? [] : [[skill.name, skill] as const])));
  return {
    skills: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)),
    problems: found.flatMap((skill) => ("problem" in skill ? skill.problem : [])),
  };
}

export async function findSkill(owner: Owner, name: string): Promise<Skill> {
  const { skills } = await readShelf(owner);
  const names = skills.map((skill) => skill.name);
  const skill = skills[names.indexOf(name)];
  if (skill) return skill;
  throw new Refusal(
    404,
    "no_such_skill",
    `No skill has that name.${didYouMean(name, names) || ` Use one of ${names.join(", ")}.`}`,
  );
}
