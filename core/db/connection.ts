import { DrizzleQueryError } from "drizzle-orm";
import { drizzle, NodePgSession, NodePgTransaction } from "drizzle-orm/node-postgres";
import { PgDialect } from "drizzle-orm/pg-core";
import type { Pool } from "pg";
import { Batcher } from "../util/batcher.ts";
import { grouped } from "../util/collections.ts";
import type { Db } from "./store.ts";
import { isStoreUnavailable } from "./unavailable.ts";

export type Row = Record<string, unknown>;

/** As `pg` takes it. Statements run in the order sent, and one with a name is prepared. */
export type Query = (
  statement: { text: string; name?: string; rowMode?: "array" },
  values?: unknown[],
) => Promise<{ rows: unknown[] }>;

/** What is needed of Postgres or PGlite. */
export interface Driver {
  query: Query;
  /** Sends the commit right behind whatever `work` has sent. If any of that fails, nothing is committed. */
  transaction<T>(work: (query: Query) => Promise<T>): Promise<T>;
  /** Throws where a statement of its own would never be answered. */
  checkCaller?(): void;
}

/** One of the statements of `batched.ts`, whose `$1` is the calls' values. */
export interface Form {
  kind: "lookup" | "change" | "write";
  text: string;
  key?: string[];
}

interface Call {
  form: Form;
  values: Row;
}

export const dialect = new PgDialect({ casing: "snake_case" });

const CALLS_A_STATEMENT = 256;

const senders = new WeakMap<Db, Pick<HeldCalls, "add" | "flushLocking">>();

export function senderOf(db: Db) {
  const sender = senders.get(db);
  if (!sender) throw new Error("A batched statement cannot run under a savepoint.");
  return sender;
}

export function databaseOn(driver: Driver): Db {
  // drizzle calls only `query`.
  const db: Db = drizzle({ client: { query: driver.query } as Pool, casing: "snake_case" });
  db.transaction = async (work, config) => {
    let held: HeldCalls | undefined;
    try {
      return await driver.transaction(async (query) => {
        held = new HeldCalls(query);
        const session = new NodePgSession({ query: held.query } as Pool, dialect, undefined);
        const tx: Parameters<typeof work>[0] = new NodePgTransaction(dialect, session, undefined);
        senders.set(tx, held);
        if (config) await tx.setTransaction(config);
        const result = await work(tx);
        held.flush();
        return result;
      });
    } finally {
      // A write that failed is the reason for whatever failed after it.
      await held?.end();
    }
  };

  const batchers = new Map<unknown, Batcher<Call, Row[]>>();
  const batching = {
    run: (calls: Call[]) => runAsOne(driver.query, calls),
    ...{ most: CALLS_A_STATEMENT, keyOf, failsAll: isStoreUnavailable },
  };
  async function add(call: Call) {
    driver.checkCaller?.();
    const batcher = batchers.get(batchOf(call)) ?? new Batcher(batching);
    batchers.set(batchOf(call), batcher);
    return batcher.add(call);
  }
  senders.set(db, { add, flushLocking() {} });
  return db;
}

const batchOf = ({ form }: Call) => (form.kind === "change" ? form : form.kind);

const keyOf = ({ form, values }: Call): string | undefined =>
  form.key && JSON.stringify(form.key.map((name) => values[name]));

/** The calls of one transaction that have yet to be sent. */
class HeldCalls {
  readonly #query: Query;
  readonly #batches = new Map<
    unknown,
    { calls: Call[]; keys: Set<unknown>; answer: ((rows: Promise<Row[]>) => void)[] }
  >();
  readonly #writes: Promise<unknown>[] = [];
  #hasEnded = false;

  constructor(query: Query) {
    this.#query = query;
  }

  readonly query: Query = (...query) => {
    this.flush();
    return this.#query(...query);
  };

  readonly add = async (call: Call): Promise<Row[]> => {
    // The driver refuses it, and says why.
    if (this.#hasEnded) await runAsOne(this.#query, [call]);
    const [name, key] = [batchOf(call), keyOf(call)];
    const held = this.#batches.get(name);
    if (held?.calls.length === CALLS_A_STATEMENT || (key && held?.keys.has(key))) this.flush();
    const batch = this.#batches.get(name) ?? { calls: [], keys: new Set(), answer: [] };
    this.#batches.set(name, batch);
    batch.calls.push(call);
    batch.keys.add(key);
    if (call.form.kind === "write") return [];
    // By then, all that could go on without an answer has made its calls.
    if (batch.calls.length === 1) queueMicrotask(() => process.nextTick(() => this.#batches.has(name) && this.flush()));
    return new Promise((answer) => batch.answer.push(answer));
  };

  flushLocking(): void {
    if (this.#batches.get("write")?.calls.some(({ form }) => form.key)) this.flush();
  }

  /** Writes go first, so that whatever was asked after them sees them. */
  flush(): void {
    const writes = this.#batches.get("write");
    if (writes) {
      const written = runAsOne(this.#query, writes.calls);
      written.catch(() => {});
      this.#writes.push(written);
      this.#batches.delete("write");
    }
    for (const { calls, answer } of this.#batches.values()) {
      const answers = runAsOne(this.#query, calls);
      for (const [at, give] of answer.entries()) give(answers.then((all) => all[at] ?? []));
    }
    this.#batches.clear();
  }

  async end(): Promise<void> {
    this.#hasEnded = true;
    for (const written of this.#writes) await written;
  }
}

const names = new Map<string, string>();

/** The rows for each call. The calls are all lookups, all writes, or all of one change. */
async function runAsOne(query: Query, calls: Call[]): Promise<Row[][]> {
  const forms = [...grouped(calls, ({ form }) => form)].sort(([a], [b]) => (a.text < b.text ? -1 : 1));
  const kind = calls[0]?.form.kind;
  const parts = forms.map(([{ text }], at) => text.replaceAll("$1::jsonb", `$${at + 1}::jsonb`)).join(", ");
  const text = kind === "lookup" ? `select ${parts}` : kind === "write" ? `with ${parts} select` : parts;
  const name = names.get(text) ?? `batched_${names.size}`;
  names.set(text, name);
  const values = forms.map(([{ key }, its]) => {
    const ordered = key ? its.toSorted((a, b) => (`${keyOf(a)}` < `${keyOf(b)}` ? -1 : 1)) : its;
    return JSON.stringify(ordered.map(({ values }, at) => ({ ...values, place: at + 1 })));
  });
  const { rows } = await query({ text, name, ...(kind === "lookup" && { rowMode: "array" }) }, values).catch(
    (cause) => {
      throw new DrizzleQueryError(text, [], cause);
    },
  );

  if (kind === "lookup") {
    const [columns] = rows as Row[][][][];
    const found = new Map(
      forms.flatMap(([, its], form) => its.map((call, at) => [call, columns?.[form]?.[at]] as const)),
    );
    return calls.map((call) => found.get(call) ?? []);
  }
  const [[form] = []] = forms;
  const changed = grouped(rows as Row[], (values) => form && keyOf({ form, values }));
  return calls.map((call) => changed.get(keyOf(call)) ?? []);
}
