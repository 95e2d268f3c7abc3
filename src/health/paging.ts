import { and, eq, inArray, isNotNull, isNull, lt, ne, notExists, or, sql } from "drizzle-orm";
import { type Address, sameChat } from "../../core/chat/address.ts";
import { isLive } from "../../core/outbox/live-pages.ts";
import { outbox } from "../../core/outbox/tables.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { sessionChats } from "../../core/sessions/tables.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import { channelStates } from "../../gateway/connections/health.ts";
import { alertDeliveries } from "../../ops/alerts/tables.ts";
import type { RoutingConfig } from "../../ops/incidents/config.ts";
import { incidents } from "../../ops/incidents/tables.ts";

const STUCK_AFTER_MS = MINUTE_MS;

/** These are shown without a key, so they name nothing. `isStarting`: channels have yet to be taken up. */
export async function problemsWithPaging(
  runtime: Runtime,
  config: RoutingConfig,
  isStarting: boolean,
): Promise<string[]> {
  const { db, clock, disabled } = runtime;
  const longAgo = later(clock.now(), -STUCK_AFTER_MS);
  const hasWaited = and(eq(alertDeliveries.state, "pending"), lt(alertDeliveries.receivedAt, longAgo));
  const isUndelivered = and(
    isLive,
    isNull(outbox.tag),
    sql`${outbox.message}->'card'->>'severity' <> 'info'`,
    or(lt(outbox.createdAt, longAgo), inArray(outbox.state, ["failed", "unknown"])),
  );
  const hasNoChat = and(
    ne(incidents.status, "resolved"),
    isNotNull(incidents.pagedAt),
    notExists(db.select().from(sessionChats).where(eq(sessionChats.sessionId, incidents.sessionId))),
  );
  const problems = [
    disabled.some(({ section }) => section === "alert_sources") &&
      "An alert source is disabled, for want of its secret.",
    (await db.$count(alertDeliveries, hasWaited)) > 0 && "Stored alerts have waited for over a minute.",
    (await db.$count(outbox, isUndelivered)) > 0 && "A page that nobody has answered cannot be delivered.",
    (await db.$count(incidents, hasNoChat)) > 0 && "An open incident has no chat.",
    (await hasDeadEnd(runtime, config, isStarting, longAgo)) && "Some alerts would reach no chat that works.",
  ];
  return problems.filter((problem) => problem !== false);
}

/** Whether every target of some source, route or service is out of reach. */
async function hasDeadEnd(
  runtime: Runtime,
  config: RoutingConfig,
  isStarting: boolean,
  longAgo: Date,
): Promise<boolean> {
  const { db, clock, directory } = runtime;
  const now = clock.now();
  const down = (await channelStates(db, directory, now)).flatMap(({ id, state }) =>
    state === "credentials" || state === "quota" || (state === "stopped" && !isStarting) ? id : [],
  );
  const failing = await db
    .selectDistinct({ channel: outbox.channel, chat: outbox.chat })
    .from(outbox)
    .where(and(eq(outbox.state, "pending"), lt(outbox.failingSince, longAgo)));
  const works = (chat: Address) =>
    ![...down, ...directory.disabledChannels].includes(chat.channel) && !failing.some((other) => sameChat(chat, other));

  const routed = [...Object.values(config.alert_routes), ...Object.values(config.services)]
    .map(({ deliver_to }) => deliver_to)
    .filter((targets) => targets.length > 0);
  const usual = Object.values(config.alert_sources).map(({ deliver_to }) =>
    deliver_to.length > 0 ? deliver_to : [...directory.admins(), ...routed.flat()],
  );
  for (const targets of [...usual, ...routed]) {
    if (!(await directory.resolve(db, targets, now)).some(works)) return true;
  }
  return false;
}
