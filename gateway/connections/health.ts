import { and, count, eq, gt, sql } from "drizzle-orm";
import { z } from "zod";
import { ChannelError } from "../../core/chat/channel.ts";
import type { Directory } from "../../core/chat/directory.ts";
import type { Db } from "../../core/db/store.ts";
import { leases } from "../../core/db/tables.ts";
import type { Scrape } from "../../core/metrics/feature-metrics.ts";
import { isChatMessage, outbox } from "../../core/outbox/tables.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { describeError } from "../../core/util/errors.ts";
import { CHANNEL_STATES, channelHealth, channelUsage, monthOf } from "./tables.ts";

type State = (typeof CHANNEL_STATES)[number];

/** Receiving and sending fail apart: a message that goes out says nothing of a socket that is down. */
type Side = "receiving" | "reported" | "sending";

export const channelLeaseName = (channel: string): string => `channel:${channel}`;

/** One channel's state, stored whenever it changes. */
export class Health {
  readonly #runtime: Runtime;
  readonly #channel: string;
  readonly #sides: Record<Side, State> = { receiving: "ok", reported: "ok", sending: "ok" };
  #error: { lastError: string; lastErrorAt: Date } | undefined;
  #stored: string | undefined;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(runtime: Runtime, channel: string) {
    this.#runtime = runtime;
    this.#channel = channel;
  }

  set(side: Side, state: State): void {
    if (this.#sides[side] === state) return;
    this.#sides[side] = state;
    this.save();
  }

  fail(side: Side, error: unknown): void {
    const fault = error instanceof ChannelError ? error.fault : undefined;
    this.#error = { lastError: this.#runtime.redact(describeError(error)), lastErrorAt: this.#runtime.clock.now() };
    this.#sides[side] = fault === "credentials" || fault === "quota" ? fault : "failing";
    this.save();
  }

  /** What is stored may be another gateway's, and what went wrong while this one last ran it may be long over. */
  takeOver(): void {
    Object.assign(this.#sides, { receiving: "ok", sending: "ok" });
    this.#stored = undefined;
  }

  /** Does nothing unless the state has changed, or the last attempt to store it failed. */
  save(): void {
    const state: State = Object.values(this.#sides).find((side) => side !== "ok") ?? "ok";
    const row = { state, since: this.#runtime.clock.now(), ...this.#error };
    const summary = `${row.state} ${row.lastError}`;
    if (summary === this.#stored) return;
    this.#stored = summary;
    const store = async (tx: Tx) => {
      const [before] = await tx.select().from(channelHealth).where(eq(channelHealth.channel, this.#channel));
      await tx
        .insert(channelHealth)
        .values({ channel: this.#channel, ...row })
        .onConflictDoUpdate({ target: channelHealth.channel, set: row });
      if (state === "ok" && (before?.state ?? "ok") === "ok") return;
      tx.record(undefined, { type: "record.changed", kind: "channel", id: this.#channel, change: state });
    };
    this.#saving = this.#saving.then(() => transact(this.#runtime, store)).catch(() => (this.#stored = undefined));
  }
}

export const channelSchema = z
  .object({
    id: z.string(),
    type: z.string(),
    /** `stopped`: no gateway runs it, as when its secret is missing. */
    state: z.enum([...CHANNEL_STATES, "stopped"]),
    since: z.date().optional(),
    lastError: z.string().optional(),
    lastErrorAt: z.date().optional(),
    pending: z.int().describe("Messages that wait to be sent"),
    /** This month's sends and edits, where `monthly_quota` is set. */
    quota: z.object({ used: z.int(), limit: z.int() }).optional(),
  })
  .meta({ id: "Channel" });

export type ChannelReport = z.output<typeof channelSchema>;

export async function reportChannels(db: Db, directory: Directory, now: Date): Promise<ChannelReport[]> {
  const queues = await db
    .select({ channel: outbox.channel, pending: count() })
    .from(outbox)
    .where(and(eq(outbox.state, "pending"), isChatMessage))
    .groupBy(outbox.channel);
  return (await channelStates(db, directory, now)).map((state) => ({
    ...state,
    pending: queues.find(({ channel }) => channel === state.id)?.pending ?? 0,
  }));
}

export async function channelStates(
  db: Db,
  directory: Directory,
  now: Date,
): Promise<Omit<ChannelReport, "pending">[]> {
  const stored = await db.select().from(channelHealth);
  const held = await db.select().from(leases).where(gt(leases.expiresAt, sql`now()`));
  const usage = await db
    .select()
    .from(channelUsage)
    .where(eq(channelUsage.month, monthOf(now)));
  return [...directory.channels].map(([id, { type, monthly_quota: limit }]) => {
    const health = stored.find(({ channel }) => channel === id);
    return {
      id,
      type,
      state: held.some(({ name }) => name === channelLeaseName(id)) ? (health?.state ?? "connecting") : "stopped",
      since: health?.since,
      lastError: health?.lastError ?? undefined,
      lastErrorAt: health?.lastErrorAt ?? undefined,
      quota: limit ? { used: usage.find(({ channel }) => channel === id)?.calls ?? 0, limit } : undefined,
    };
  });
}

export async function readChannelStates({ db, directory, now, gauge }: Scrape): Promise<void> {
  const states = gauge("channel_state", "1 for the state that a channel is in", "channel", "state");
  const quotas = gauge("channel_quota_used_ratio", "The share of monthly_quota that is used", "channel");
  for (const { id: channel, state: current, quota } of await channelStates(db, directory, now)) {
    for (const state of [...CHANNEL_STATES, "stopped"]) states.set({ channel, state }, Number(state === current));
    if (quota) quotas.set({ channel }, quota.used / quota.limit);
  }
}
