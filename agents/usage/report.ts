import { and, desc, gte, like, lt, notLike, sql } from "drizzle-orm";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { totals } from "./spent.ts";
import { usage } from "./tables.ts";

export const GROUPINGS = ["person", "agent", "schedule", "run", "session", "model", "day"] as const;

interface Asked {
  by: (typeof GROUPINGS)[number];
  from: Date;
  to?: Date;
  limit: number;
}

const KEYS = {
  person: usage.actorId,
  agent: usage.agent,
  schedule: usage.actorId,
  run: usage.runId,
  session: usage.sessionId,
  model: usage.model,
  day: sql`to_char(${usage.at} at time zone 'UTC', 'YYYY-MM-DD')`,
};

const latency = {
  meanMs: sql<number | null>`round(avg(${usage.durationMs}))::int`,
  p95Ms: sql<number | null>`percentile_disc(0.95) within group (order by ${usage.durationMs})`,
};

const within = ({ from, to }: Pick<Asked, "from" | "to">) => and(gte(usage.at, from), to && lt(usage.at, to));

export const usageInAll = async (db: Db, period: Pick<Asked, "from" | "to">) =>
  theRow(
    await db
      .select({ ...totals, ...latency })
      .from(usage)
      .where(within(period)),
  );

/** The largest spenders first, or the latest days. */
export function usageBy(db: Db, { by, from, to, limit }: Asked) {
  return db
    .select({ key: sql<string>`${KEYS[by]}`, ...totals, ...latency })
    .from(usage)
    .where(
      and(
        within({ from, to }),
        by === "schedule" ? like(usage.actorId, "schedule:%") : undefined,
        by === "person" ? notLike(usage.actorId, "schedule:%") : undefined,
      ),
    )
    .groupBy(KEYS[by])
    .orderBy(...(by === "day" ? [desc(KEYS.day)] : [desc(totals.usd), desc(totals.tokens), sql`${KEYS[by]}`]))
    .limit(limit);
}

export const hasAskedModel = async (db: Db): Promise<boolean> =>
  (await db.select({ one: sql`1` }).from(usage).limit(1)).length > 0;
