import { and, eq, inArray, sql } from "drizzle-orm";
import type { Db } from "../../core/db/store.ts";
import { TEAM_READER } from "../../core/errands/delegated.ts";
import type { Budget } from "../../core/sessions/input.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import type { Agent } from "../roster/roster.ts";
import type { Run, RunInput } from "../run/run.ts";
import { spentOn } from "../usage/spent.ts";
import { usage } from "../usage/tables.ts";
import type { Task } from "./tables.ts";
import { tasksOf } from "./tasks.ts";

/** Of what a run has left. It keeps the rest for reading the reports and answering. */
const TEAM_SHARE = 0.6;

/** The agent's own limits, or its task's share where that is less. */
export function budgetOf({ settings }: Agent, input: RunInput): Budget {
  const share = input.kind === "task" ? input.budget : undefined;
  return {
    tokens: Math.min(settings.max_run_tokens, share?.tokens ?? Number.POSITIVE_INFINITY),
    usd: Math.min(settings.max_run_usd, share?.usd ?? Number.POSITIVE_INFINITY),
  };
}

/** `calls` are those that the run itself answers for. */
export async function spentWithTeam(db: Db, runId: string, calls = eq(usage.runId, runId)) {
  let { tokens, usd, estimatedCalls } = await spentOn(db, calls);
  let estimated = estimatedCalls > 0;
  for (const task of await tasksOf(db, runId)) {
    tokens += task.spentTokens;
    usd += task.spentUsd;
    estimated ||= task.spentEstimated;
  }
  return { tokens, usd, estimated };
}

/** The run, and every try of every task beneath it. */
export async function runsWithTeam(db: Db, runId: string): Promise<string[]> {
  const tasks = await tasksOf(db, runId);
  if (!tasks[0]) return [runId];
  const errands = tasks.map(({ id }) => `${TEAM_READER} ${id}`);
  const errand = sql`concat(${inbox.input}->'errand'->>'reader', ' ', ${inbox.input}->'errand'->>'id')`;
  const tries = await db
    .select({ runId: inbox.runId })
    .from(inbox)
    .innerJoin(sessions, eq(sessions.id, inbox.sessionId))
    .where(and(eq(sessions.parentId, tasks[0].homeId), inArray(errand, errands)));
  return [runId, ...(await Promise.all(tries.map((made) => runsWithTeam(db, made.runId)))).flat()];
}

export async function shareAmong(db: Db, run: Pick<Run, "id" | "agent" | "input">, tasks: number): Promise<Budget> {
  const [budget, spent] = [budgetOf(run.agent, run.input), await spentWithTeam(db, run.id)];
  const part = (of: keyof Budget) => (Math.max(budget[of] - spent[of], 0) * TEAM_SHARE) / tasks;
  return { tokens: Math.floor(part("tokens")), usd: part("usd") };
}

export const leftOf = ({ share, spentTokens, spentUsd }: Task): Budget => ({
  tokens: (share?.tokens ?? 0) - spentTokens,
  usd: (share?.usd ?? 0) - spentUsd,
});
