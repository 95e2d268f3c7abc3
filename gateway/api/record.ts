import { and, asc, eq, sql } from "drizzle-orm";
import { standing } from "../../core/approvals/cards.ts";
import { type Approval, approvals, toolJobs } from "../../core/approvals/tables.ts";
import { codeBlock } from "../../core/chat/markdown.ts";
import { lookup, rowOf } from "../../core/db/batched.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { events } from "../../core/mirror/tables.ts";
import { runResults } from "../../core/results/tables.ts";
import { describeOutcome, type ToolArgs, type ToolOutcome } from "../../core/tools/tool.ts";
import { inLanguage } from "../../core/util/language.ts";
import { type Reply, replyTo } from "./reply.ts";
import { type ApiRun, type Entry, entryOf } from "./runs.ts";

export type ApprovalView = ReturnType<typeof viewOf>;

/** What is stored of a run, and so is never lost. */
export type Fact =
  /** A call that the agent made. It is stored a little after its `tool_end`. */
  | { kind: "step"; tool: string; args: ToolArgs; outcome: ToolOutcome; durationMs: number }
  /** Once when it is requested, and again if it is decided while the run lasts. */
  | { kind: "approval"; approval: ApprovalView }
  /** What an approved call gave. */
  | { kind: "outcome"; tool: string; outcome: ToolOutcome };

export interface RunRecord {
  /** By a short key that never changes. */
  facts: Map<string, Fact>;
  entry?: Entry;
  /** Set once the run is over. */
  reply?: Reply;
  result?: typeof runResults.$inferSelect;
}

function viewOf({ id, state, request, host, runOn, approversNeeded, expiresAt, resume }: Approval) {
  const { tool, args, concern } = request;
  // An external member of the team waits for the decision, and the run waits for the member.
  const holdsRun = resume?.kind === "task" || undefined;
  return { id, state, tool, args, host, runOn, concern, approversNeeded, holdsRun, expiresAt: expiresAt.toISOString() };
}

const approvalFact = (approval: Approval): [string, Fact] => [
  `${approval.id}:${approval.state}`,
  { kind: "approval", approval: viewOf(approval) },
];

const resultsOf = lookup(
  { runId: "uuid" },
  ({ runId }) => sql`select * from ${runResults} where run_id = ${runId}`,
  rowOf(runResults),
);

/** The run's own, and those of its team. */
const proposalsOf = lookup(
  { homeId: "uuid", runId: "uuid", ref: "text" },
  ({ homeId, runId, ref }) => sql`
    select * from ${approvals} where home_id = ${homeId}
      and (${runId} = any(run_ids) or (session_id <> home_id and request->'origin'->>'ref' = ${ref}))
    order by position`,
  rowOf(approvals),
);

/** The end is read first, so that a record with a reply lacks nothing that came before it. */
export async function readRecord(db: Db, run: ApiRun, withSteps: boolean): Promise<RunRecord> {
  const decision = run.approval && (await readDecision(db, run));
  const [entry, posted] = await Promise.all([entryOf(db, run), run.approval ? undefined : replyTo(db, run.id)]);
  const facts = decision?.facts ?? [];
  if (!entry && posted) facts.push(...(await typedRequests(db, run)));
  if (!entry) return { facts: new Map(facts), reply: posted ?? decision?.reply };

  const [result] = await resultsOf(db, entry);
  const [steps, proposed] = await Promise.all([
    withSteps ? stepsOf(db, entry) : [],
    proposalsOf(db, { homeId: run.sessionId, runId: entry.runId, ref: run.id }),
  ]);
  facts.push(...steps, ...proposed.map(approvalFact));
  const reported = run.approval &&
    result && {
      id: run.id,
      sessionId: run.sessionId,
      kind: "findings" as const,
      text: result.text,
      ending: result.ending,
    };
  return { facts: new Map(facts), entry, result, reply: posted ?? reported };
}

/** A `/run` has no place in the inbox: it is a job that proposes its call. */
async function typedRequests(db: Db, { id, sessionId }: ApiRun): Promise<[string, Fact][]> {
  const rows = await db
    .select({ approval: approvals })
    .from(approvals)
    .innerJoin(toolJobs, sql`${toolJobs.id} = any(${approvals.runIds})`)
    .where(and(eq(approvals.homeId, sessionId), sql`${toolJobs.request}->'origin'->>'ref' = ${id}`));
  return rows.map(({ approval }) => approvalFact(approval));
}

/** Its `reply` is the last word unless the agent goes on, which is queued in the commit that stores the outcome. */
async function readDecision(db: Db, { id, sessionId }: ApiRun) {
  const { approval, outcome } = theRow(
    await db
      .select({ approval: approvals, outcome: toolJobs.outcome })
      .from(approvals)
      .leftJoin(toolJobs, eq(toolJobs.approvalId, approvals.id))
      .where(eq(approvals.id, id)),
  );
  const facts = [approvalFact(approval)];
  if (outcome) facts.push(["outcome", { kind: "outcome", tool: approval.request.tool, outcome }]);
  const awaitsJob = approval.state === "approved" && !approval.resume && !outcome;
  const isOver = approval.state !== "pending" && !awaitsJob;
  const text = outcome ? codeBlock(describeOutcome(outcome)) : standing(approval, inLanguage("en"));
  const reply: Reply | undefined = isOver ? { id, sessionId, kind: "notice", text } : undefined;
  return { facts, reply };
}

async function stepsOf(db: Db, { sessionId, runId }: Entry): Promise<[string, Fact][]> {
  const rows = await db
    .select({ event: events.event })
    .from(events)
    .where(
      and(
        eq(events.sessionId, sessionId),
        sql`${events.event} @> ${JSON.stringify({ type: "tool.finished", runId })}::text::jsonb`,
      ),
    )
    .orderBy(asc(events.seq));
  return rows.flatMap(({ event }, at): [string, Fact][] => {
    if (event.type !== "tool.finished") return [];
    const { tool, args, outcome, durationMs } = event;
    return [[String(at), { kind: "step", tool, args, outcome, durationMs }]];
  });
}
