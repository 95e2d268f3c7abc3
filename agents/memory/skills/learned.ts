import { and, eq, isNull } from "drizzle-orm";
import { prepared } from "../../../core/db/prepared.ts";
import { SKILL_FILE } from "../../../core/files/skill-file.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { lessons, lessonVersions } from "../../../ops/diagnosis/learning/tables.ts";
import { type SkillSource, storedSkill } from "./skill.ts";

const isActive = and(eq(lessonVersions.lessonId, lessons.id), eq(lessonVersions.version, lessons.activeVersion));

const activeLessons = prepared((db) =>
  db
    .select({ id: lessons.id, name: lessons.name, skill: lessonVersions.skill })
    .from(lessons)
    .innerJoin(lessonVersions, isActive)
    .where(isNull(lessons.archivedAt)),
);

/** Only the versions that an admin has put in force. */
export const learnedSkills =
  ({ db, clock }: Runtime): SkillSource =>
  async () => {
    const rows = await activeLessons(db, {});
    return rows.map(({ id, name, skill }) => ({
      ...storedSkill(name, "learned", { [SKILL_FILE]: skill }),
      onLoad: () => db.update(lessons).set({ usedAt: clock.now() }).where(eq(lessons.id, id)),
    }));
  };
