import { and, asc, desc, eq, lt, sql } from "drizzle-orm";
import { evidence } from "../../core/checks/tables.ts";
import type { Db } from "../../core/db/store.ts";
import type { Phrase } from "../../core/tools/signs.ts";
import { clipMiddle } from "../../core/util/text.ts";
import type { Tone } from "./sheet.ts";
import { type Report, reports } from "./tables.ts";

const MOST_EVIDENCE = 200;
const LONGEST_EVIDENCE = 6000;

export async function findReport(db: Db, id: string): Promise<Report | undefined> {
  const [report] = await db.select().from(reports).where(eq(reports.id, id));
  return report;
}

/** Newest first. */
export function listReports(
  db: Db,
  withPrivate: boolean,
  { name, limit, cursor }: { name?: string; limit: number; cursor?: number },
) {
  const { id, number, playbook, dueAt, late, sessionId, createdAt, sheets } = reports;
  const tone = sql<Tone>`${sheets}->'en'->>'tone'`;
  const verdict = sql<Phrase>`jsonb_build_object('en', ${sheets}->'en'->'verdict', 'zh', ${sheets}->'zh'->'verdict')`;
  const isSeen = withPrivate ? undefined : eq(reports.isPrivate, false);
  return db
    .select({ id, number, name: reports.name, playbook, dueAt, late, sessionId, createdAt, tone, verdict })
    .from(reports)
    .where(
      and(isSeen, name ? eq(reports.name, name) : undefined, cursor === undefined ? undefined : lt(number, cursor)),
    )
    .orderBy(desc(number))
    .limit(limit);
}

export async function evidenceIn(db: Db, sessionId: string): Promise<Report["evidence"]> {
  const rows = await db
    .select()
    .from(evidence)
    .where(eq(evidence.sessionId, sessionId))
    .orderBy(asc(evidence.number))
    .limit(MOST_EVIDENCE);
  return rows.map(({ number, tool, found }) => ({
    ...{ ...found, number, tool },
    text: clipMiddle(found.text, LONGEST_EVIDENCE),
    query: clipMiddle(found.query, LONGEST_EVIDENCE),
  }));
}
