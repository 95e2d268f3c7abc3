import type { AuditedTx } from "../audit/audit.ts";
import { extendChain } from "../audit/chain.ts";
import type { AuditKey } from "../audit/key.ts";
import type { Bus } from "../bus/bus.ts";
import type { Signal } from "../bus/signals.ts";
import type { Directory } from "../chat/directory.ts";
import type { Disabled } from "../config/load.ts";
import type { Db, Store } from "../db/store.ts";
import { appendToMirror } from "../mirror/append.ts";
import type { MirrorEvent } from "../mirror/events.ts";
import type { Redactor } from "../redact/redact.ts";
import type { Clock } from "../util/clock.ts";
import { currentTraceId, type Log, newTraceId, withTrace } from "../util/log.ts";
import type { Background } from "./background.ts";
import type { Recorded, Telemetry } from "./telemetry.ts";

/** What every feature is handed. */
export interface Runtime extends Redactor {
  mode: Store["mode"];
  /** New at each start. */
  processId: string;
  startedAt: Date;
  db: Db;
  bus: Bus;
  clock: Clock;
  log: Log;
  directory: Directory;
  background: Background;
  telemetry: Telemetry;
  auditKey: AuditKey;
  /** The tables of the config that were left out, for want of a secret. */
  disabled: Disabled[];
}

/** One atomic change, together with its mirror events and the wake-ups that follow its commit. */
export type Tx = AuditedTx &
  Pick<Runtime, "directory" | "processId"> & {
    record(sessionId: string | undefined, event: MirrorEvent, at?: Date): void;
    wake(sessionId: string): void;
    publish(signal: Signal): void;
  };

const DEADLOCK = "40P01";
const DEADLOCK_RETRIES = 3;

const isDeadlock = (error: unknown): boolean => (error as { cause?: { code?: string } }).cause?.code === DEADLOCK;

/** `work` runs again after a deadlock, so it must have no effect outside `tx`. */
export async function transact<T>(runtime: Runtime, work: (tx: Tx) => Promise<T>): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await attempt(runtime, work);
    } catch (error) {
      if (!isDeadlock(error) || retries === DEADLOCK_RETRIES) throw error;
    }
  }
}

async function attempt<T>(runtime: Runtime, work: (tx: Tx) => Promise<T>): Promise<T> {
  const { db, bus, clock, redact, directory, auditKey } = runtime;
  const now = clock.now();
  const recorded: Recorded[] = [];
  const afterCommit: (() => void)[] = [];
  const effects: Omit<Tx, keyof Db> = {
    now,
    audited: [],
    redact,
    directory,
    processId: runtime.processId,
    record: (sessionId, event, at = now) =>
      recorded.push({ sessionId, at, traceId: currentTraceId(), event: redact(event) }),
    wake: (sessionId) => afterCommit.push(() => bus.wake(sessionId)),
    publish: (signal) => afterCommit.push(() => bus.publish(signal)),
  };
  const commit = () =>
    db.transaction(async (bare) => {
      const tx = Object.assign(bare, effects);
      const result = await work(tx);
      await extendChain(tx, auditKey);
      await appendToMirror(tx, recorded);
      return result;
    });
  // Work that nobody asked for, such as a report, gets a trace too: one for its events, inputs and messages alike.
  const result = await (currentTraceId() ? commit() : withTrace(newTraceId(), commit));
  for (const effect of afterCommit) effect();
  runtime.telemetry.report("committed", recorded);
  return result;
}
