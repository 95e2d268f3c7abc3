import { and, eq, isNull, sql } from "drizzle-orm";
import { lookup } from "../../../core/db/batched.ts";
import type { Db } from "../../../core/db/store.ts";
import { SKILL_FILE } from "../../../core/files/skill-file.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { lessons, lessonVersions } from "../../../ops/diagnosis/learning/tables.ts";
import { type SkillSource, storedSkill } from "./skill.ts";

const isActive = and(eq(lessonVersions.lessonId, lessons.id), eq(lessonVersions.version, lessons.activeVersion));

const versionsInForce = lookup(
  {},
  () => sql`select string_agg(${lessons.id} || ':' || ${lessons.activeVersion} || ':' || ${lessons.name}, ',' order by id)
    as versions from ${lessons} where ${lessons.archivedAt} is null`,
  ({ versions }) => versions,
);

const cache = new WeakMap<Db, { versions: unknown; skills: Awaited<ReturnType<SkillSource>> }>();

/** Only the versions that an admin has put in force. A version never changes, so each is read and parsed once. */
export const learnedSkills =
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
