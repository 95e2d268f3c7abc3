import { sql } from "drizzle-orm";
import { isStoreUnavailable } from "../db/unavailable.ts";
import { Batcher, PATIENCE_MS } from "../util/batcher.ts";
import { oncePer } from "../util/collections.ts";
import { currentTraceId, newTraceId, withTrace } from "../util/log.ts";
import { type Runtime, type Tx, transact } from "./runtime.ts";

/** Small enough that a page never waits long for embedded mode's one session. */
const MOST_TOGETHER = 64;

/** One locked row must not hold up the rest for long. They then each get a transaction of their own. */
const LOCK_TIMEOUT = sql.raw(`set local lock_timeout = ${PATIENCE_MS}`);

interface Piece {
  key: string;
  work(tx: Tx): Promise<unknown>;
}

/**
 * Makes a `transact` for one kind of work, whose pieces share a transaction when several are waiting. If one fails,
 * all are undone and tried again alone. Locks do not keep the pieces of one transaction apart, so `key` must name
 * whatever a piece reads in order to change it: pieces with one key are never together.
 */
export function sharedTransactions() {
  const batcherOf = oncePer(
    (runtime: Runtime) =>
      new Batcher<Piece, unknown>({
        run: (pieces) => transact(runtime, (tx) => runTogether(tx, pieces, runtime)),
        most: MOST_TOGETHER,
        keyOf: (piece) => piece.key,
        failsAll: isStoreUnavailable,
      }),
  );
  return <T>(runtime: Runtime, key: string, work: (tx: Tx) => Promise<T>): Promise<T> => {
    const traceId = currentTraceId() ?? newTraceId();
    return batcherOf(runtime).add({ key, work: (tx) => withTrace(traceId, () => work(tx)) }) as Promise<T>;
  };
}

async function runTogether(tx: Tx, pieces: Piece[], { mode }: Runtime): Promise<unknown[]> {
  const limited = pieces.length > 1 && mode === "cluster" ? tx.execute(LOCK_TIMEOUT).execute() : undefined;
  // None may still be at work when it is tried again.
  const ends = await Promise.allSettled([limited, ...pieces.map(({ work }) => work(tx))]);
  const failure = ends.find((end) => end.status === "rejected");
  if (failure) throw failure.reason;
  return ends.slice(1).map((end) => end.status === "fulfilled" && end.value);
}
