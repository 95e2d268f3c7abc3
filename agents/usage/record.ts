import { sql } from "drizzle-orm";
import { FLUSH_LATER, prepared, type Slots } from "../../core/db/prepared.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Usage } from "../models/model.ts";
import type { Caller } from "../toolbox/call.ts";
import { dayOf, scopesOf } from "./spent.ts";
import { dailyUsage, usage } from "./tables.ts";

type Given =
  Exclude<keyof typeof usage.$inferInsert, "id"> | "day" | "tokens" | "usd" | "forAll" | "forAgent" | "forActor";

const insertCall = prepared((db, given: Slots<Given>) => {
  const { at, runId, sessionId, actorId, agent, model, costUsd, durationMs } = given;
  const { inputTokens, cachedTokens, outputTokens, estimated, day, tokens, usd } = given;
  const call = db.insert(usage).values({
    ...{ at, runId, sessionId, actorId, agent, model, costUsd, durationMs },
    ...{ inputTokens, cachedTokens, outputTokens, estimated },
  });
  const scopes = [given.forAll, given.forAgent, given.forActor];
  return db
    .with(db.$with("recorded").as(call.returning({ flush: FLUSH_LATER.as("flush") })))
    .insert(dailyUsage)
    .values(scopes.map((scope) => ({ day, tokens, usd, estimated, scope })))
    .onConflictDoUpdate({
      target: [dailyUsage.day, dailyUsage.scope],
      set: {
        tokens: sql`${dailyUsage.tokens} + excluded.tokens`,
        usd: sql`${dailyUsage.usd} + excluded.usd`,
        estimated: sql`${dailyUsage.estimated} or excluded.estimated`,
      },
    });
});

/**
 * Stored at once and not at the next checkpoint, since the money is spent even if the run is lost. It does not wait for
 * the disk, because every run would queue for the day's total meanwhile.
 */
export async function recordUsage(
  { db, clock, telemetry }: Runtime,
  caller: Caller,
  model: string,
  used: Usage,
  costUsd: number | undefined,
  durationMs?: number,
): Promise<void> {
  const at = clock.now();
  const { runId, session, actor, agent } = caller;
  const { all: forAll, agent: forAgent, actor: forActor } = scopesOf(actor.id, agent.name);
  telemetry.report("spent", { ...used, model, costUsd });
  await insertCall(db, {
    ...used,
    ...{ at, runId, sessionId: session.id, actorId: actor.id, agent: agent.name, model, durationMs },
    ...{ costUsd, day: dayOf(at), tokens: used.inputTokens + used.outputTokens, usd: costUsd ?? 0 },
    ...{ forAll, forAgent, forActor },
  });
}
