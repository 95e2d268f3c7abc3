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
  id: number;
  kind: "lookup" | "change" | "write";
  text: string;
  key?: string[];
}

interface Call {
  form: Form;
  values: Row;
  key?: string;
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
    ...{ most: CALLS_A_STATEMENT, keyOf: ({ key }: Call) => key, failsAll: isStoreUnavailable },
  };
  function add(call: Call) {
    driver.checkCaller?.();
    const batcher = batchers.get(batchOf(call)) ?? new Batcher(batching);
    batchers.set(batchOf(call), batcher);
    return batcher.add(call);
  }
  senders.set(db, { add, flushLocking() {} });
  return db;
}

const batchOf = ({ form }: Call) => (form.kind === "change" ? form : form.kind);

export const keyOf = ({ key }: Form, values: Row): string | undefined =>
  key && JSON.stringify(key.map((name) => values[name]));

const NO_ROWS = Promise.resolve([]);

interface Held {
  calls: Call[];
  keys: Set<string | undefined>;
  /** The rows for each call, once `send` has been given them. */
  answers: Promise<Row[][]>;
  send(answers: Promise<Row[][]>): void;
}

/** The calls of one transaction that have yet to be sent. */
class HeldCalls {
  readonly #query: Query;
  readonly #batches = new Map<unknown, Held>();
  readonly #writes: Promise<unknown>[] = [];
  #hasEnded = false;

  constructor(query: Query) {
    this.#query = query;
  }

  readonly query: Query = (...query) => {
    this.flush();
    return this.#query(...query);
  };

  readonly add = (call: Call): Promise<Row[]> => {
    // The driver refuses it, and says why.
    if (this.#hasEnded) return runAsOne(this.#query, [call]).then(() => []);
    const held = this.#batches.get(batchOf(call));
    if (held?.calls.length === CALLS_A_STATEMENT || (call.key && held?.keys.has(call.key))) this.flush();
    const { calls, keys, answers } = this.#batches.get(batchOf(call)) ?? this.#begin(call);
    const at = calls.push(call) - 1;
    keys.add(call.key);
    return call.form.kind === "write" ? NO_ROWS : answers.then((all) => all[at] ?? []);
  };

  #begin(first: Call): Held {
    let send: Held["send"] = () => {};
    const answers = new Promise<Row[][]>((resolve) => {
      send = resolve;
    });
    const batch = { calls: [], keys: new Set<string>(), answers, send };
    this.#batches.set(batchOf(first), batch);
    // By then, all that could go on without an answer has made its calls.
    if (first.form.kind !== "write") {
      queueMicrotask(() => process.nextTick(() => this.#batches.get(batchOf(first)) === batch && this.flush()));
    }
    return batch;
  }

  flushLocking(): void {
    if (this.#batches.get("write")?.calls.some(({ key }) => key)) this.flush();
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
    for (const { calls, send } of this.#batches.values()) send(runAsOne(this.#query, calls));
    this.#batches.clear();
  }

  async end(): Promise<void> {
    this.#hasEnded = true;
    for (const written of this.#writes) await written;
  }
}

/** Lookups meet by chance, in more ways than are worth a plan and its memory on every connection. */
export const MOST_STATEMENTS = 200;

const statements = new Map<string, Parameters<Query>[0]>();

/** Undefined for lookups that are to go apart. */
function statementOf(forms: Form[]): Parameters<Query>[0] | undefined {
  const ids = forms.map(({ id }) => id).join();
  const kind = forms[0]?.kind;
  const isOneTooMany = kind === "lookup" && forms.length > 1 && statements.size >= MOST_STATEMENTS;
  if (statements.has(ids) || isOneTooMany) return statements.get(ids);
  const parts = forms.map(({ text }, at) => text.replaceAll("$1::jsonb", `$${at + 1}::jsonb`)).join(", ");
  const text = kind === "lookup" ? `select ${parts}` : kind === "write" ? `with ${parts} select` : parts;
  statements.set(ids, { text, name: `batched_${statements.size}`, rowMode: kind === "lookup" ? "array" : undefined });
  return statements.get(ids);
}

/** The rows for each call. The calls are all lookups, all writes, or all of one change. */
async function runAsOne(query: Query, calls: Call[]): Promise<Row[][]> {
  const forms = [...grouped(calls, ({ form }) => form)].sort(([a], [b]) => a.id - b.id);
  const statement = statementOf(forms.map(([form]) => form));
  if (!statement) {
    const apart = new Map(
      await Promise.all(forms.map(async ([form, its]) => [form, await runAsOne(query, its)] as const)),
    );
    return calls.map(({ form }) => apart.get(form)?.shift() ?? []);
  }
  const values = forms.map(([form, its]) => {
    if (form.key) its.sort(({ key: a = "" }, { key: b = "" }) => (a < b ? -1 : 1));
    return JSON.stringify(its.map(({ values }, at) => Object.assign(values, { place: at + 1 })));
  });
  const { rows } = await query({ ...statement }, values).catch((cause) => {
    throw new DrizzleQueryError(statement.text, [], cause);
  });

  const [[form] = []] = forms;
  if (form?.kind === "change") {
    const changed = grouped(rows as Row[], (row) => keyOf(form, row));
    return calls.map(({ key }) => changed.get(key) ?? []);
  }
  const [columns] = rows as Row[][][][];
  const found = new Map<Call, Row[] | undefined>();
  for (const [column, [, its]] of forms.entries())
    for (const [at, call] of its.entries()) found.set(call, columns?.[column]?.[at]);
  return calls.map((call) => found.get(call) ?? []);
}
