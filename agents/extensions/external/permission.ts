import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { closeApproval, GUARD } from "../../../core/approvals/approvals.ts";
import { showArgs } from "../../../core/approvals/cards.ts";
import { type Approval, approvals, toolJobs } from "../../../core/approvals/tables.ts";
import { theRow } from "../../../core/db/rows.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import type { Turn } from "../../../core/sessions/conversation.ts";
import type { Tool, ToolOutcome } from "../../../core/tools/tool.ts";
import { clip } from "../../../core/util/text.ts";
import { digest, requestOf } from "../../guard/identity.ts";
import { refused } from "../../guard/outcomes.ts";
import type { PausedCall } from "../../guard/propose.ts";
import type { Run } from "../../run/run.ts";
import type { Toolbox } from "../../toolbox/toolbox.ts";
import type { Permission } from "./link.ts";
import type { AgentProcess, PendingRequest } from "./pool.ts";

/** Beyond this, nobody reads what they approve. */
const LONGEST_REQUEST = 30_000;
const GRANTED = "[Permission was granted for ";

/** The name by which policies, hooks and the mirror know an external agent's call. */
export const toolName = ({ agent }: AgentProcess, { kind }: ToolCallUpdate): string => `${agent}_${kind ?? "other"}`;

/** All that the agent has said about the call. */
export async function describeRequest(
  running: AgentProcess,
  call: ToolCallUpdate,
  permission: Permission,
): Promise<PendingRequest> {
  const { createPatch } = await import("diff");
  const details = (call.content ?? []).flatMap((part) => {
    if (part.type === "content" && part.content.type === "text") return part.content.text.split("\n");
    if (part.type !== "diff") return [JSON.stringify(part)];
    const patch = createPatch(part.path, part.oldText ?? "", part.newText);
    return patch.slice(patch.indexOf("\n--- ") + 1, -1).split("\n");
  });
  const args = {
    title: call.title ?? "",
    ...(call.rawInput != null && { input: call.rawInput }),
    ...(call.locations?.length && { paths: call.locations.map(({ path }) => path) }),
    ...(details.length > 0 && { details }),
  };
  return { permission, name: toolName(running, call), args };
}

/** What this run has let the agent do, those of an interrupted attempt included. */
export const grantsOf = (turns: Turn[]): string[] =>
  turns.flatMap(({ role, text }) =>
    role === "user" && text.startsWith(GRANTED) ? text.slice(GRANTED.length, -1) : [],
  );

/**
 * Takes the request through the stages of any write, whatever kind the agent says that it is. The agent is answered,
 * unless the outcome is `waiting`.
 */
export async function rule(
  toolbox: Toolbox,
  run: Run,
  running: AgentProcess,
  asking: PendingRequest,
  approvalId?: string,
): Promise<ToolOutcome> {
  const { permission, name, args } = asking;
  const yes = permission.options.find(({ kind }) => kind === "allow_once")?.optionId;
  let isGranted = false;
  const tool: Tool = {
    name,
    description: "An external agent's request for permission",
    effect: "write",
    parameters: z.record(z.string(), z.unknown()),
    async run(given) {
      if (digest(given) !== digest(args)) return refused("A hook changed the request, which the agent cannot be told.");
      isGranted = true;
      return { status: "ok", evidence: { text: "Permission granted.", query: name } };
    },
  };
  const { holder: heldBy, doubt: concern, link } = running;
  const pause = { heldBy, host: link.host, resume: run.input };
  const call: PausedCall = { ...run.caller, tool, args, approvalId, concern, pause };
  const problem =
    (yes === undefined && "The agent offered no way to allow this just once.") ||
    (showArgs(args).length > LONGEST_REQUEST && "The request is too long to show. Ask for smaller changes.") ||
    (!link.isWaitingFor(permission) && "The agent is no longer waiting for it.");
  const outcome = problem ? refused(problem) : await toolbox.call(call);
  const account = (tx: Tx) =>
    tx.insert(toolJobs).values({
      ...{ kind: approvalId ? "approved" : "allowed", state: "ended", writing: isGranted, approvalId, outcome },
      ...{ sessionId: call.session.id, request: requestOf({ ...call, args: tx.redact(args) }), createdAt: tx.now },
    });

  if (isGranted && yes !== undefined) {
    // Stored first, so that no crash can hide that it may have happened.
    run.add({ role: "user", text: `${GRANTED}${name}: ${clip(String(args.title), 300)}]` });
    await run.checkpoint(account);
    run.signal.throwIfAborted();
    permission.answer({ outcome: "selected", optionId: yes });
  } else if (outcome.status !== "waiting") {
    run.record({ tool: name, args, outcome, durationMs: 0 });
    if (approvalId) await run.checkpoint(account);
    deny(asking);
  }
  return outcome;
}

export function deny({ permission }: PendingRequest): void {
  const optionId = permission.options.find(({ kind }) => kind === "reject_once")?.optionId;
  permission.answer(optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId });
}

/** Reads a decision, and uses up a yes. One that was given to any process but the `waiting` one is withdrawn. */
export function takeDecision(run: Run, id: string, waiting?: AgentProcess): Promise<Approval> {
  return run.claim.commit(async (tx) => {
    const approval = theRow(await tx.select().from(approvals).where(eq(approvals.id, id)).for("update"));
    if (approval.state !== "approved" || !approval.heldBy) return approval;
    if (approval.heldBy !== waiting?.holder || run.signal.aborted) return closeApproval(tx, approval, "void", GUARD);
    await tx.update(approvals).set({ heldBy: null }).where(eq(approvals.id, id));
    return approval;
  });
}
