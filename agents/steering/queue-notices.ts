import { and, eq, gt, isNull, ne, sql } from "drizzle-orm";
import { API_CHANNEL } from "../../core/chat/address.ts";
import { notify, type Saying } from "../../core/outbox/post.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { headed } from "../../core/sessions/audience.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Claim } from "../worker/claim.ts";
import { steers } from "../worker/tables.ts";
import { queueNotices } from "./tables.ts";

/** Behind a shorter run, the answer comes about as soon as a notice would. */
const NOTICEABLE_MS = 2 * SECOND_MS;

const queued: Saying = (t) =>
  t(
    "I am still on an earlier message, and yours is queued. /steer TEXT adds to the current work; /stop cancels it.",
    "我还在处理之前的消息，你的消息已排队。/steer 内容 可补充说明，/stop 可取消当前任务。",
  );

/** Tells each person who waits behind a slow run, once. */
export async function acknowledgeWaiting(runtime: Runtime, claim: Claim): Promise<void> {
  if (claim.ageMs < NOTICEABLE_MS) return;
  const { session } = claim;
  const { runId } = claim.entry;
  for (const { input } of await untold(runtime, claim)) {
    if (input.kind !== "message") continue;
    await transact(runtime, async (tx) => {
      const first = await tx
        .insert(queueNotices)
        .values({ sessionId: session.id, actorId: input.actor.id, runId })
        .onConflictDoUpdate({
          target: [queueNotices.sessionId, queueNotices.actorId],
          set: { runId },
          setWhere: ne(queueNotices.runId, runId),
        })
        .returning();
      if (first.length === 0) return;
      await notify(tx, [input.origin], headed(session, queued), session.id);
    });
  }
}

function untold({ db }: Runtime, { session, entry }: Claim) {
  const actorId = sql`${inbox.input}->'actor'->>'id'`;
  return db
    .selectDistinctOn([actorId], { input: inbox.input })
    .from(inbox)
    .innerJoin(sessions, and(eq(sessions.id, inbox.sessionId), eq(sessions.fence, session.fence)))
    .leftJoin(steers, eq(steers.runId, inbox.runId))
    .leftJoin(
      queueNotices,
      and(
        eq(queueNotices.sessionId, session.id),
        eq(queueNotices.actorId, actorId),
        eq(queueNotices.runId, entry.runId),
      ),
    )
    .where(
      and(
        eq(inbox.sessionId, session.id),
        gt(inbox.seq, entry.seq),
        sql`${inbox.input}->>'kind' = 'message' and ${inbox.input}->'origin'->>'channel' <> ${API_CHANNEL}`,
        sql`${inbox.input}->'unaddressed' is null`,
        isNull(steers.runId),
        isNull(queueNotices.runId),
      ),
    )
    .orderBy(actorId, inbox.seq);
}
