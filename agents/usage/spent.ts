import { type SQL, sql } from "drizzle-orm";
import { asIs, lookup, rowOf } from "../../core/db/batched.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { dailyUsage, usage } from "./tables.ts";

export const dayOf = (time: Date): string => time.toISOString().slice(0, 10);

export const scopesOf = (actorId: string, agent: string) => ({
  all: "all",
  agent: `agent:${agent}`,
  actor: `actor:${actorId}`,
});

const usageOfDay = lookup(
  { day: "date", all: "text", agent: "text", actor: "text" },
  ({ day, all, agent, actor }) =>
    sql`select * from ${dailyUsage} where ${dailyUsage.day} = ${day} and ${dailyUsage.scope} in ${[all, agent, actor]}`,
  rowOf(dailyUsage),
);

export async function spentToday(db: Db, now: Date, actorId: string, agent: string) {
  const scopes = scopesOf(actorId, agent);
  const rows = await usageOfDay(db, { day: dayOf(now), ...scopes });
  const of = (scope: string) => rows.find((row) => row.scope === scope) ?? { tokens: 0, usd: 0 };
  return { all: of(scopes.all), agent: of(scopes.agent), actor: of(scopes.actor) };
}

const sum = (value: SQL) => sql`coalesce(sum(${value}), 0)`.mapWith(Number);

/** Columns that add up rows of `usage`. `usd` leaves out the calls whose price is not known. */
export const totals = {
  calls: sum(sql`1`),
  tokens: sum(sql`${usage.inputTokens} + ${usage.outputTokens}`),
  inputTokens: sum(sql`${usage.inputTokens}`),
  cachedTokens: sum(sql`${usage.cachedTokens}`),
  outputTokens: sum(sql`${usage.outputTokens}`),
  usd: sum(sql`${usage.costUsd}`),
  unpricedCalls: sum(sql`(${usage.costUsd} is null)::int`),
  estimatedCalls: sum(sql`${usage.estimated}::int`),
};

export type Totals = Record<keyof typeof totals, number>;

export const spentOn = async (db: Db, calls: SQL | undefined): Promise<Totals> =>
  theRow(await db.select(totals).from(usage).where(calls));

const totalsOfRuns = lookup(
  { runIds: "uuid[]" },
  ({ runIds }) => {
    const columns = Object.entries(totals).map(([name, total]) => sql`${total} as ${sql.identifier(name)}`);
    return sql`select ${sql.join(columns, sql`, `)} from ${usage} where ${usage.runId} = any(${runIds})`;
  },
  asIs<Totals>,
);

export const spentOnRuns = async (db: Db, runIds: string[]): Promise<Totals> =>
  theRow(await totalsOfRuns(db, { runIds }));

export const spentOnRun = (db: Db, runId: string): Promise<Totals> => spentOnRuns(db, [runId]);
