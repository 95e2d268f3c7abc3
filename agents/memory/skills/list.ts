import { didYouMean } from "../../../core/config/suggest.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { builtInSkills, skillsIn } from "./folders.ts";
import { learnedSkills } from "./learned.ts";
import type { Skill, SkillSource } from "./skill.ts";

/** Where skills are kept. */
export interface SkillPlaces {
  runtime: Runtime;
  folders: string[];
  plugins: { all: { skills: Skill[] }[] };
}

/** Of two skills with one name, the later source's counts, so the team's own folders come last. */
const skillSources = ({ runtime, folders, plugins }: SkillPlaces): SkillSource[] => [
  builtInSkills,
  learnedSkills(runtime),
  async () => plugins.all.flatMap(({ skills }) => skills),
  ...folders.map((folder) => skillsIn(folder, "shared")),
];

/** Every skill as it is now, by name. */
export async function listSkills(places: SkillPlaces): Promise<{ skills: Skill[]; problems: string[] }> {
  const found = (await Promise.all(skillSources(places).map((source) => source()))).flat();
  const byName = new Map(found.flatMap((skill) => ("problem" in skill ? [] : [[skill.name, skill] as const])));
  return {
    skills: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)),
    problems: found.flatMap((skill) => ("problem" in skill ? skill.problem : [])),
  };
}

export async function findSkill(places: SkillPlaces, name: string): Promise<Skill> {
  const { skills } = await listSkills(places);
  const names = skills.map((skill) => skill.name);
  const skill = skills[names.indexOf(name)];
  if (skill) return skill;
  throw new Refusal(
    404,
    "no_such_skill",
    `No skill has that name.${didYouMean(name, names) || ` Use one of ${names.join(", ")}.`}`,
  );
}
