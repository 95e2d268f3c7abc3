import { sql } from "drizzle-orm";
import { index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../../../core/db/columns.ts";

/** What a person confirmed of an incident. The texts are plain and redacted. */
export const causes = pgTable(
  "causes",
  {
    incidentId: integer().primaryKey(),
    cause: text().notNull(),
    fix: text(),
    /** The numbers of the evidence that showed it. */
    evidence: integer().array().notNull(),
    confirmedBy: text().notNull(),
    confirmedAt: instant().notNull(),
    /** Null while there may be something to learn from it. */
    studiedAt: instant(),
  },
  (table) => [index().on(table.incidentId).where(sql`${table.studiedAt} is null`)],
);

export type Cause = typeof causes.$inferSelect;

/** A skill and a playbook of one name, learned from an incident. */
export const lessons = pgTable("lessons", {
  id: integer().primaryKey().generatedAlwaysAsIdentity(),
  name: text().notNull().unique(),
  incidentId: integer().notNull(),
  /** Equal for incidents of one alert that the same checks explained. */
  signature: text().notNull(),
  activeVersion: integer(),
  /** The version that waits for an admin. */
  proposedVersion: integer(),
  archivedAt: instant(),
  /** When it was last approved, or an agent last read its skill. */
  usedAt: instant().notNull(),
  createdAt: instant().notNull(),
});

export type Lesson = typeof lessons.$inferSelect;

export const lessonVersions = pgTable(
  "lesson_versions",
  {
    lessonId: integer().notNull(),
    version: integer().notNull(),
    /** The texts of SKILL.md and of the playbook's TOML, which never change. */
    skill: text().notNull(),
    playbook: text().notNull(),
    proposedBy: text().notNull(),
    proposedAt: instant().notNull(),
    approvedBy: text(),
  },
  (table) => [primaryKey({ columns: [table.lessonId, table.version] })],
);

export type LessonVersion = typeof lessonVersions.$inferSelect;
