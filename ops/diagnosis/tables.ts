import { boolean, index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/db/columns.ts";
import type { SignKind } from "../../core/tools/signs.ts";
import type { Language } from "../../core/util/language.ts";
import { ALERT_SEVERITIES } from "../alerts/alert.ts";
import type { Confidence } from "./ranking/standing.ts";
import type { Conclusion } from "./schemas.ts";

/** An incident's playbooks, from their start until its agent takes over. */
export const diagnoses = pgTable("diagnoses", {
  incidentId: integer().primaryKey(),
  /** What the agent is to start from. Null while the checks run. */
  findings: text(),
});

export interface Blamed {
  service: string;
  kind: SignKind;
  /** Of a known cause. */
  playbook?: string;
}

/** As much of some findings as tells whether later ones are news. */
export interface Outline {
  cause?: Blamed;
  also: Blamed[];
  confidence: Confidence;
  /** The checks that could not look, or only in part. */
  gaps: string[];
}

/** When an incident's playbooks are to run again. */
export const looks = pgTable("looks", {
  incidentId: integer().primaryKey(),
  /** Those after the first, and how many of the latest came only for want of confidence. */
  count: integer().notNull().default(0),
  retries: integer().notNull().default(0),
  /** The incident as the latest look found it. */
  alertCount: integer().notNull(),
  severity: text({ enum: ALERT_SEVERITIES }).notNull(),
  /** What its chats know. Null until the first look ends. */
  told: jsonb().$type<Outline>(),
  /** Null while a look is under way. */
  pausedUntil: instant(),
  retryAt: instant(),
});

/** An incident's latest findings, for a page to lay out. */
export const conclusions = pgTable("conclusions", {
  incidentId: integer().primaryKey(),
  at: instant().notNull(),
  worded: jsonb().$type<Record<Language, Conclusion>>().notNull(),
});

/** What an incident's findings blamed, and how that turned out. What a person confirmed is in `causes`. */
export const verdicts = pgTable(
  "verdicts",
  {
    incidentId: integer().notNull(),
    /** The playbook whose `[cause]` it was, and that playbook's digest. Both are empty for any other cause. */
    playbook: text().notNull(),
    digest: text().notNull(),
    service: text().notNull(),
    kind: text().$type<SignKind>().notNull(),
    /** False for a weak lead. */
    likely: boolean().notNull(),
    /** Plain text. */
    says: text().notNull(),
    evidence: integer().array().notNull(),
    at: instant().notNull(),
    feedback: text({ enum: ["right", "wrong"] }),
    recheck: text({ enum: ["cleared", "firing"] }),
  },
  (table) => [primaryKey({ columns: [table.incidentId, table.playbook] }), index().on(table.playbook, table.at)],
);

export type Verdict = typeof verdicts.$inferSelect;
