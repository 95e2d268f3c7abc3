import { and, count, eq, gt, inArray, ne, sql } from "drizzle-orm";
import { Registry } from "prom-client";
import { approvals } from "../../core/approvals/tables.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { HOUR_MS, later } from "../../core/util/clock.ts";
import { channelStates } from "../../gateway/connections/health.ts";
import { CHANNEL_STATES } from "../../gateway/connections/tables.ts";
import { ALERT_SEVERITIES } from "../../ops/alerts/alert.ts";
import { alertDeliveries } from "../../ops/alerts/tables.ts";
import { LIVE_STATUSES } from "../../ops/incidents/incidents.ts";
import { incidents } from "../../ops/incidents/tables.ts";
import { schedules } from "../../ops/schedules/tables.ts";
import { instrumentsIn } from "./instruments.ts";
import { type Backlog, backlogOf, inboxBacklog, MOST_COUNTED, outboxOf, plainQueues } from "./queues.ts";

type MakeGauge = ReturnType<typeof instrumentsIn>["gauge"];

/**
 * What the database says, the same from every gateway. Each reading has a registry of its own, so a figure that could
 * not be read is absent and never stale. One query at a time leaves the other connections to the work.
 */
export async function readStored(runtime: Runtime): Promise<Registry> {
  const registry = new Registry();
  const { gauge } = instrumentsIn(registry);
  const now = runtime.clock.now();
  for (const read of [readQueues, readChannels, readAttention, readSchedules]) await read(runtime, gauge, now);
  return registry;
}

async function readQueues({ db, directory }: Runtime, gauge: MakeGauge, now: Date): Promise<void> {
  const depth = gauge("queue_depth", "What waits in a queue", "queue", "channel");
  const age = gauge("queue_oldest_age_seconds", "How long the oldest has waited", "queue", "channel");
  const set = (labels: { queue: string; channel?: string }, backlog: Backlog) => {
    depth.set(labels, backlog.depth);
    age.set(labels, backlog.oldestSeconds);
  };
  const inbox = await inboxBacklog(db, now);
  set({ queue: "inbox" }, inbox);
  gauge("runs_active", "Runs under way, or waiting for tasks that they delegated").set(inbox.running);
  for (const channel of directory.channels.keys()) {
    set({ queue: "outbox", channel }, await backlogOf(db, outboxOf(channel), now));
  }
  for (const [queue, rows] of Object.entries(plainQueues(now))) set({ queue }, await backlogOf(db, rows, now));
}

async function readChannels({ db, directory }: Runtime, gauge: MakeGauge, now: Date): Promise<void> {
  const states = gauge("channel_state", "1 for the state that a channel is in", "channel", "state");
  const quotas = gauge("channel_quota_used_ratio", "The share of monthly_quota that is used", "channel");
  for (const { id: channel, state: current, quota } of await channelStates(db, directory, now)) {
    for (const state of [...CHANNEL_STATES, "stopped"]) states.set({ channel, state }, Number(state === current));
    if (quota) quotas.set({ channel }, quota.used / quota.limit);
  }
}

/** What waits for a person. */
async function readAttention({ db }: Runtime, gauge: MakeGauge, now: Date): Promise<void> {
  const live = db
    .select({ status: incidents.status, severity: incidents.severity })
    .from(incidents)
    .where(ne(incidents.status, "resolved"))
    .orderBy(sql`${incidents.id} desc`)
    .limit(MOST_COUNTED)
    .as("live");
  const groups = await db
    .select({ status: live.status, severity: live.severity, size: count() })
    .from(live)
    .groupBy(live.status, live.severity);
  const unresolved = gauge("incidents", "Incidents that are not resolved", "status", "severity");
  for (const status of LIVE_STATUSES) for (const severity of ALERT_SEVERITIES) unresolved.set({ status, severity }, 0);
  for (const { size, ...labels } of groups) unresolved.set(labels, size);

  const waiting = and(eq(approvals.state, "pending"), gt(approvals.expiresAt, now));
  const asked = { table: approvals, waiting, since: approvals.createdAt, order: [approvals.expiresAt] };
  const { depth, oldestSeconds } = await backlogOf(db, asked, now);
  gauge("approvals_waiting", "Approval requests that nobody has decided").set(depth);
  gauge("approvals_oldest_age_seconds", "How long the oldest approval request has waited").set(oldestSeconds);

  const { state, receivedAt } = alertDeliveries;
  const isUnused = and(inArray(state, ["unreadable", "failed"]), gt(receivedAt, later(now, -HOUR_MS)));
  const unused = await backlogOf(db, { table: alertDeliveries, waiting: isUnused, since: receivedAt }, now);
  gauge("alert_requests_unused", "Requests of the last hour that could not be read or handled").set(unused.depth);
}

async function readSchedules({ db }: Runtime, gauge: MakeGauge): Promise<void> {
  const { paused, failures } = schedules;
  const sizes = await db
    .select({
      ok: count(sql`case when ${paused} is null and ${failures} = 0 then 1 end`),
      failing: count(sql`case when ${paused} is null and ${failures} > 0 then 1 end`),
      paused: count(paused),
    })
    .from(schedules);
  const byState = gauge("schedules", "Schedules; a failing one failed its last run", "state");
  for (const [state, size] of Object.entries(theRow(sizes))) byState.set({ state }, size);
}
