import { sql } from "drizzle-orm";
import { type CheckedBatch, CheckRunner } from "../../../core/checks/batches.ts";
import { theRow } from "../../../core/db/rows.ts";
import type { ErrandResult } from "../../../core/errands/errands.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import { enqueue } from "../../../core/sessions/sessions.ts";
import { later, SECOND_MS } from "../../../core/util/clock.ts";
import type { Reporter } from "../../reports/reporter.ts";
import type { Findings, ReportRequest } from "../../reports/request.ts";
import { briefFor, mustDeliver } from "./brief.ts";
import { actorOf, type Held, hold, readyToPublish, type Step, timeoutOf, updateRun } from "./step.ts";

export const ANSWERS_JOB = "schedules:answers";

/** A report that is complete without its summary waits no longer than this for one. */
export const SUMMARY_WAIT_MS = 45 * SECOND_MS;

export const checkRunner = new CheckRunner<ReportRequest>("schedules:checks");

const timeUp = (tx: Tx, { schedule }: Held) => later(tx.now, timeoutOf(schedule.definition));

export async function start(reporter: Reporter, request: ReportRequest): Promise<Step> {
  if (!request.playbook) return (tx, held) => askAgent(tx, held, timeUp(tx, held));
  const wanted = await reporter.checksFor(request);
  return async (tx, held) => {
    const { schedule } = held;
    // A slow source must leave time for the report that says so.
    const deadlineMs = Math.min(wanted.deadlineMs, timeoutOf(schedule.definition) / 2);
    const asked = { ...wanted, deadlineMs, agent: schedule.definition.agent, actor: actorOf(schedule) };
    await checkRunner.ask(tx, { sessionId: request.sessionId, request: asked, purpose: request });
    await updateRun(tx, held, { state: "checking", reviewAt: timeUp(tx, held) });
  };
}

export async function compose(reporter: Reporter, { purpose, result }: CheckedBatch<ReportRequest>): Promise<Step> {
  const keep = await reporter.compose(purpose, result.checks);
  return async (tx, held) => {
    const findings = await keep(tx);
    const { definition } = held.schedule;
    const needsAgent = definition.prompt || (result.agentHasModel && mustDeliver(definition, findings));
    if (!needsAgent) return readyToPublish(tx, held, { findings });
    const deadline = held.run.reviewAt ?? timeUp(tx, held);
    const summaryBy = later(tx.now, SUMMARY_WAIT_MS);
    await askAgent(tx, held, definition.prompt || deadline < summaryBy ? deadline : summaryBy, findings);
  };
}

async function askAgent(tx: Tx, held: Held, reviewAt: Date, findings?: Findings): Promise<void> {
  const { run, schedule, request } = held;
  await enqueue(tx, request.sessionId, {
    kind: "task",
    prompt: await briefFor(tx, held, findings),
    checks: [],
    hasEvidence: findings !== undefined,
    actor: actorOf(schedule),
    agent: schedule.definition.agent,
    reportTo: request.sessionId,
    reportAs: "report",
    errand: { reader: ANSWERS_JOB, id: run.id },
  });
  await updateRun(tx, held, { state: "thinking", findings, reviewAt });
}

export async function takeAnswer(tx: Tx, { id, sessionId: _, ...answer }: ErrandResult): Promise<void> {
  const held = await hold(tx, id);
  if (!held) return;
  const spent = await spentOn(tx, held);
  if (held.run.state === "thinking") await readyToPublish(tx, held, { ...spent, answer });
  // It was told to stop, and only now is that certain.
  else await updateRun(tx, held, { ...spent, busy: false });
}

/** The table is declared beside the agents, which ops may not import. */
async function spentOn(tx: Tx, { request, schedule }: Held) {
  const rows = await tx
    .select({
      tokens: sql<number>`coalesce(sum(input_tokens + output_tokens), 0)::int`,
      costUsd: sql<number | null>`case when count(*) = 0 then 0 else sum(cost_usd) end`,
      costEstimated: sql<boolean>`coalesce(bool_or(estimated), false)`,
    })
    .from(sql`usage`)
    .where(sql`actor_id = ${actorOf(schedule).id} and session_id in (
      select id from sessions where id = ${request.sessionId} or parent_id = ${request.sessionId})`);
  return theRow(rows);
}
