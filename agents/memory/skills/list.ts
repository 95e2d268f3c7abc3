import { and, eq, isNull, sql } from "drizzle-orm";
import { didYouMean } from "../../../core/config/suggest.ts";
import { lookup } from "../../../core/db/batched.ts";
import type { Db } from "../../../core/db/store.ts";
import { SKILL_FILE } from "../../../core/files/skill-file.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { lessons, lessonVersions } from "../../../ops/diagnosis/learning/tables.ts";
import { builtInSkills, skillsIn } from "./folders.ts";
import { type Skill, type SkillSource, storedSkill } from "./skill.ts";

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

const isActive = and(eq(lessonVersions.lessonId, lessons.id), eq(lessonVersions.version, lessons.activeVersion));

const versionsInForce = lookup(
  {},
  () => sql`select string_agg(${lessons.id} || ':' || ${lessons.activeVersion} || ':' || ${lessons.name}, ',' order by id)
    as versions from ${lessons} where ${lessons.archivedAt} is null`,
  ({ versions }) => versions,
);

const cache = new WeakMap<Db, { versions: unknown; skills: Awaited<ReturnType<SkillSource>> }>();

/** Only the versions that an admin has put in force. A version never changes, so each is read and parsed once. */
const learnedSkills =
  ({ db, clock }: Pick<Runtime, "db" | "clock">): SkillSource =>
  async () => {
    const [versions] = await versionsInForce(db, {});
    const known = cache.get(db);
    if (known && known.versions === versions) return known.skills;
    const rows = await db
      .select({ id: lessons.id, name: lessons.name, skill: lessonVersions.skill })
      .from(lessons)
      .innerJoin(lessonVersions, isActive)
      .where(isNull(lessons.archivedAt));
    const skills = rows.map(({ id, name, skill }) => ({
      ...storedSkill(name, "learned", { [SKILL_FILE]: skill }),
      onLoad: () => db.update(lessons).set({ usedAt: clock.now() }).where(eq(lessons.id, id)),
    }));
    cache.set(db, { versions, skills });
    return skills;
  };
