import { eq, max } from "drizzle-orm";
import type { Db } from "../db/store.ts";
import type { Tx } from "../runtime/runtime.ts";
import type { Session } from "../sessions/sessions.ts";
import { sessions } from "../sessions/tables.ts";
import type { Evidence } from "../tools/tool.ts";
import { cleanText } from "../util/text.ts";
import type { PlannedCall } from "./batches.ts";
import { evidence } from "./tables.ts";

type Owner = Pick<Session, "id" | "parentId">;

const homeOf = ({ id, parentId }: Owner) => parentId ?? id;

export const evidenceOf = (session: Owner) => eq(evidence.sessionId, homeOf(session));

/** Numbers run from 1 without gaps, so this is also the highest. */
export async function countEvidence(db: Db, session: Owner): Promise<number> {
  const [row] = await db
    .select({ highest: max(evidence.number) })
    .from(evidence)
    .where(evidenceOf(session));
  return row?.highest ?? 0;
}

/** Numbers them in order, and returns the first number. */
export async function keepEvidence(tx: Tx, session: Owner, items: (PlannedCall & { found: Evidence })[]) {
  const sessionId = homeOf(session);
  await tx.select({ id: sessions.id }).from(sessions).where(eq(sessions.id, sessionId)).for("no key update");
  const first = (await countEvidence(tx, session)) + 1;
  const rows = items.map(({ tool, args, found: { text, query, range, partial, reading } }, at) => ({
    ...{ sessionId, number: first + at, tool, args: tx.redact(args), createdAt: tx.now },
    found: {
      text: cleanText(text),
      query: cleanText(query),
      range,
      partial,
      signs: reading?.signs?.map(({ kind, service }) => ({ kind, service })),
    },
  }));
  if (rows.length > 0) await tx.insert(evidence).values(rows);
  return first;
}

export const cite = (numbers: number[]): string => numbers.map((number) => `[E${number}]`).join(" ");

/** Also reads `[E1, E2]` and `[E1-E3]`, as models write them. */
export function citedIn(text: string): number[] {
  const groups = text.match(/[[【]E\d+(?:\s*[-–,，、;]\s*E?\d+)*[\]】]/g) ?? [];
  return [...new Set(groups.join().match(/\d+/g)?.map(Number))].sort((a, b) => a - b);
}
