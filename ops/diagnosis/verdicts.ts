import { and, count, desc, eq, ne, or, type SQL, sql } from "drizzle-orm";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { Standing } from "./playbooks/known-causes.ts";
import type { Ranking } from "./ranking/rank.ts";
import { type Verdict, verdicts } from "./tables.ts";

/** A person's word outweighs a recheck, which cannot tell a wrong cause from a wrong fix. */
const POINTS = { right: 2, wrong: -3, cleared: 1, firing: -1 };
const [DOUBTED, PROVEN] = [-2, 3];

/** A known cause that is only a weak lead is kept too, so that feedback can restore it. */
export async function keepVerdict(tx: Tx, incidentId: number, { verdict, causes }: Ranking): Promise<void> {
  const blamed = verdict ?? causes.find(({ known }) => known);
  if (!blamed) return;
  const { known, service, kind, evidence } = blamed;
  const [playbook, digest] = [known?.playbook ?? "", known?.digest ?? ""];
  // What was said of one cause does not pass to another that takes its place.
  const isOutdated = or(ne(verdicts.digest, digest), ne(verdicts.service, service), ne(verdicts.kind, kind));
  await tx
    .delete(verdicts)
    .where(and(eq(verdicts.incidentId, incidentId), eq(verdicts.playbook, playbook), isOutdated));
  const news = {
    likely: blamed === verdict,
    says: known?.says ?? `${service}: ${blamed.says.en}`,
    evidence,
    at: tx.now,
  };
  await tx
    .insert(verdicts)
    .values({ incidentId, playbook, digest, service, kind, ...news })
    .onConflictDoUpdate({ target: [verdicts.incidentId, verdicts.playbook], set: news });
}

/** What was blamed is from now on only a weak lead. */
export async function retractVerdicts(tx: Tx, incidentId: number): Promise<void> {
  await tx.update(verdicts).set({ likely: false }).where(eq(verdicts.incidentId, incidentId));
}

/** For each incident, the last likely cause that nobody has marked wrong. */
export const suspectsIn = (db: Db) =>
  db
    .selectDistinctOn([verdicts.incidentId])
    .from(verdicts)
    .where(and(verdicts.likely, sql`${verdicts.feedback} is distinct from 'wrong'`))
    .orderBy(verdicts.incidentId, desc(verdicts.at))
    .as("suspects");

export async function latestVerdict(db: Db, incidentId: number): Promise<Verdict | undefined> {
  return (await db.select().from(verdicts).where(eq(verdicts.incidentId, incidentId)).orderBy(desc(verdicts.at)))[0];
}

/** An incident counts once, however often it is judged. */
export async function judgeVerdict(db: Db, incidentId: number, judged: Partial<Pick<Verdict, "feedback" | "recheck">>) {
  const verdict = await latestVerdict(db, incidentId);
  if (!verdict) return undefined;
  await db
    .update(verdicts)
    .set(judged)
    .where(and(eq(verdicts.incidentId, incidentId), eq(verdicts.playbook, verdict.playbook)));
  return verdict;
}

/** How one version of a playbook's cause has fared. */
export async function trackRecord(db: Db, { playbook, digest }: Pick<Verdict, "playbook" | "digest">) {
  const times = (condition: SQL) => count(sql`case when ${condition} then 1 end`);
  const counts = theRow(
    await db
      .select({
        uses: count(),
        right: times(eq(verdicts.feedback, "right")),
        wrong: times(eq(verdicts.feedback, "wrong")),
        cleared: times(eq(verdicts.recheck, "cleared")),
        firing: times(eq(verdicts.recheck, "firing")),
      })
      .from(verdicts)
      .where(and(eq(verdicts.playbook, playbook), eq(verdicts.digest, digest))),
  );
  const { right, wrong, cleared, firing } = counts;
  const score = right * POINTS.right + wrong * POINTS.wrong + cleared * POINTS.cleared + firing * POINTS.firing;
  const standing: Standing = score <= DOUBTED ? "doubted" : score >= PROVEN ? "proven" : "trial";
  return { ...counts, standing };
}
