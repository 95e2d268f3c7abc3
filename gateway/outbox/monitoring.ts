import { and, eq, inArray, isNull, lt, or, sql } from "drizzle-orm";
import { type Address, sameChat } from "../../core/chat/address.ts";
import type { Queue } from "../../core/metrics/backlog.ts";
import { type FeatureMetrics, inSeconds } from "../../core/metrics/feature-metrics.ts";
import { isLive } from "../../core/outbox/live-pages.ts";
import { WITHDRAWN } from "../../core/outbox/reach.ts";
import { DELIVERY_STATES, isChatMessage, outbox } from "../../core/outbox/tables.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { channelStates } from "../connections/health.ts";

const outboxOf = (channel: string): Queue => ({
  table: outbox,
  waiting: and(eq(outbox.state, "pending"), eq(outbox.channel, channel), isChatMessage),
  since: outbox.createdAt,
  order: [
    outbox.chat,
    ...[outbox.critical, outbox.live, outbox.page].map((first) => sql`${first} desc`),
    outbox.position,
  ],
});

export const outboxMetrics: FeatureMetrics = {
  count({ counter, seconds }, { telemetry, directory }) {
    const deliveries = counter("deliveries", "Messages that left the outbox", "channel", "outcome");
    const deliveryTime = seconds("delivery_duration", "From queueing a message to its being sent", "kind");
    for (const channel of directory.channels.keys()) {
      for (const outcome of DELIVERY_STATES) if (outcome !== "pending") deliveries.inc({ channel, outcome }, 0);
    }
    telemetry.on("committed", (commit) => {
      for (const { event } of commit) {
        // One that was no longer needed was not given up on.
        if (event.type !== "delivery.ended" || event.way || event.error?.startsWith(WITHDRAWN)) continue;
        deliveries.inc({ channel: event.to.channel, outcome: event.state });
        if (event.state === "sent") deliveryTime.observe({ kind: event.messageKind }, inSeconds(event.durationMs));
      }
    });
  },

  async read({ directory, queue }) {
    for (const channel of directory.channels.keys()) await queue({ queue: "outbox", channel }, outboxOf(channel));
  },
};

export async function outboxHealth({ db }: Runtime, stuckBefore: Date) {
  const isUndelivered = and(
    isLive,
    isNull(outbox.tag),
    sql`${outbox.message}->'card'->>'severity' <> 'info'`,
    or(lt(outbox.createdAt, stuckBefore), inArray(outbox.state, ["failed", "unknown"])),
  );
  return [(await db.$count(outbox, isUndelivered)) > 0 && "A page that nobody has answered cannot be delivered."];
}

/** Returns a test of whether a chat can be reached now. `isStarting`: channels have yet to be taken up. */
export async function workingChats({ db, clock, directory }: Runtime, stuckBefore: Date, isStarting: boolean) {
  const down = (await channelStates(db, directory, clock.now())).flatMap(({ id, state }) =>
    state === "credentials" || state === "quota" || (state === "stopped" && !isStarting) ? id : [],
  );
  const failing = await db
    .selectDistinct({ channel: outbox.channel, chat: outbox.chat })
    .from(outbox)
    .where(and(eq(outbox.state, "pending"), lt(outbox.failingSince, stuckBefore)));
  return (chat: Address) =>
    ![...down, ...directory.disabledChannels].includes(chat.channel) && !failing.some((other) => sameChat(chat, other));
}
