import { randomInt, randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { and, arrayContains, eq, gt, inArray, or } from "drizzle-orm";
import { chatsOf, recordStep, showRequest } from "../../core/approvals/approvals.ts";
import { standing } from "../../core/approvals/cards.ts";
import { type Approval, approvals, toolJobs } from "../../core/approvals/tables.ts";
import { API_CHANNEL, directUser } from "../../core/chat/address.ts";
import { hasRole } from "../../core/chat/roles.ts";
import { theRow } from "../../core/db/rows.ts";
import { notify } from "../../core/outbox/post.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { sessions } from "../../core/sessions/tables.ts";
import type { ToolOutcome } from "../../core/tools/tool.ts";
import { later } from "../../core/util/clock.ts";
import { inLanguage, type Worded } from "../../core/util/language.ts";
import type { Call } from "../toolbox/call.ts";
import type { GuardConfig } from "./config.ts";
import { digest, fingerprintOf, requestOf, survivesRedaction, withDefaults } from "./identity.ts";
import { holdsSecret, refused } from "./outcomes.ts";

/** An external agent's request for permission. Its own process waits, and makes the call if it is allowed to. */
export type PausedCall = Call & { pause: Pick<Approval, "heldBy" | "host" | "resume"> };

export const isPaused = (call: Call): call is PausedCall => "pause" in call;

/** Without those that are easily mistaken for one another on a phone. */
const ID_CHARACTERS = "23456789abcdefghjkmnpqrstuvwxyz";

const idPart = () => Array.from({ length: 4 }, () => ID_CHARACTERS[randomInt(ID_CHARACTERS.length)]).join("");

const waiting = ({ id }: Approval): ToolOutcome => ({
  status: "waiting",
  reason: `Waiting for approval: nothing has run yet. An operator can send /approve ${id} or /deny ${id}, and the outcome will follow in this conversation.`,
});

const unseenByOthers: Worded<string> = (t) =>
  t(
    "Nobody else sees this chat, and you cannot approve this alone. Have an operator decide it in the console, or ask again in a group.",
    "其他人看不到本会话，而你无法独自批准。请让操作员在控制台中处理，或在群里重新提出。",
  );

/** Whether this run has put this very call to people before. */
export async function hasProposed(runtime: Runtime, config: GuardConfig, call: Call): Promise<boolean> {
  const { tool, session, runId } = call;
  const isThisCall = and(
    eq(approvals.homeId, session.parentId ?? session.id),
    eq(approvals.callKey, digest(fingerprintOf(tool, config), withDefaults(call))),
    arrayContains(approvals.runIds, [runId]),
  );
  return (await runtime.db.$count(approvals, isThisCall)) > 0;
}

/** Files the call for people to decide, or joins an identical request. `typed` is a `/run`, as against a run's call. */
export async function propose(runtime: Runtime, config: GuardConfig, call: Call, typed: boolean): Promise<ToolOutcome> {
  const { tool, session, runId, agent, actor } = call;
  const args = withDefaults(call);
  if (!survivesRedaction(runtime, args)) return holdsSecret;
  const fingerprint = fingerprintOf(tool, config);
  // One yes answers one waiting process once, so such requests never merge.
  const callKey = isPaused(call) ? randomUUID() : digest(fingerprint, args);
  const homeId = session.parentId ?? session.id;

  return transact(runtime, async (tx) => {
    // The lock puts identical proposals, and a `/stop`, in one order.
    const family = await tx
      .select()
      .from(sessions)
      .where(inArray(sessions.id, [homeId, session.id]))
      .for("no key update");
    const isStopping = family.some(({ id, stopSeq, doneSeq }) => id === session.id && stopSeq > doneSeq);
    if (call.signal.aborted || (isStopping && !typed)) return refused("It was stopped.");

    const isOpen = and(eq(approvals.state, "pending"), gt(approvals.expiresAt, tx.now));
    const [known] = await tx
      .select()
      .from(approvals)
      .where(
        and(
          eq(approvals.homeId, homeId),
          eq(approvals.callKey, callKey),
          or(isOpen, arrayContains(approvals.runIds, [runId])),
        ),
      )
      .orderBy(approvals.position)
      .for("update");
    if (known) return known.state === "pending" ? join(tx, known, call) : outcomeOf(tx, known);

    const approval = theRow(
      await tx
        .insert(approvals)
        .values({
          id: `${idPart()}-${idPart()}`,
          ...{ sessionId: session.id, homeId, callKey, fingerprint, runIds: [runId], chats: [] },
          request: requestOf({ ...call, args }),
          runOn: tool.runOn,
          host: runtime.mode === "embedded" ? hostname() : null,
          followUp: !typed && agent.models.length > 0,
          approversNeeded: config.approvals.two_person ? 2 : 1,
          createdAt: tx.now,
          expiresAt: later(tx.now, config.approvals.expires_after),
          ...(isPaused(call) && call.pause),
        })
        .returning(),
    );
    await recordStep(tx, approval, "requested", actor);
    return join(tx, approval, call);
  });
}

/** Adds the caller's run, and its chats, to those that wait for the decision. */
async function join(tx: Tx, approval: Approval, { runId, origin, actor }: Call): Promise<ToolOutcome> {
  const { id, homeId, chats, runIds } = approval;
  await tx
    .update(approvals)
    .set({ runIds: [...new Set([...runIds, runId])] })
    .where(eq(approvals.id, id));
  const to = await showRequest(tx, approval, await chatsOf(tx, homeId, origin));
  const [only, another] = [...chats, ...to];
  const isPrivate = only && !another && only.channel !== API_CHANNEL && directUser(only.chat);
  if (isPrivate && (approval.approversNeeded > 1 || !hasRole(actor.role, "operator"))) {
    await notify(tx, to, unseenByOthers, homeId);
  }
  return waiting(approval);
}

/** For a run that asks again, as a resumed one does, for what has been decided meanwhile. */
async function outcomeOf(tx: Tx, approval: Approval): Promise<ToolOutcome> {
  if (approval.state !== "approved") return refused(standing(approval, inLanguage("en")));
  const [job] = await tx.select().from(toolJobs).where(eq(toolJobs.approvalId, approval.id));
  return job?.outcome ?? { status: "waiting", reason: "This is approved and under way. The outcome will follow." };
}
