import { getTableName, type SQL, sql } from "drizzle-orm";
import type { AnyPgColumn, PgTable } from "drizzle-orm/pg-core";
import { blocksIn, placeOf, rowsOf } from "../db/catalogue.ts";
import type { Db } from "../db/store.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Retention } from "./config.ts";

/** Of 8 kB each: some hundreds of rows. */
const PAGES_IN_SLICE = 16;

/** The order of a sweep. A row goes before one that it holds in place, and after one that it belongs to. */
export const STAGES = [
  ...(["intake", "silences", "incidents", "ofIncidents"] as const),
  ...(["messages", "inputs", "files", "sessions", "ofSessions"] as const),
  ...(["records", "size"] as const),
];

/** What becomes of a feature's rows. Each table is either swept or kept, which a test checks. */
export interface RetentionRules {
  sweep?: Partial<Record<(typeof STAGES)[number], Policy[]>>;
  /** By the reason that age does not end their rows. */
  kept?: {
    /** Their rows go when they are done. */
    queues?: PgTable[];
    /** And theirs to remove. */
    madeByPeople?: PgTable[];
    /** Of the database, or of something in the config. */
    presentState?: PgTable[];
  };
  /** Selects the sessions in which it has something under way. The query must be short, with an index of its own. */
  busySessions?: SQL;
  /** Selects the ids of the files that it still needs, as text. */
  filesInUse?: SQL;
  /** An empty session stays while one of these names it. */
  sessionHolders?: AnyPgColumn[];
  /** An ended incident stays while this is true of it. What is from before `oldBefore` is old. */
  holdsIncident?(id: AnyPgColumn, oldBefore: Date): SQL;
  /** For what it keeps in the data folder. Every gateway calls it. */
  pruneFiles?(sweep: Sweep): Promise<void>;
}

export interface Sweep {
  /** Every feature's. */
  rules: RetentionRules[];
  runtime: Runtime;
  db: Db;
  dataDir: string;
  /** Never the system's time, which may have jumped. */
  now: Date;
  /** For each period, the time before which a row is old. */
  before: Record<keyof Retention, Date>;
}

export interface Policy {
  /** What it deletes from. */
  tables: PgTable[];
  /** It is skipped while this is "forever". */
  period?: keyof Retention;
  /** Yields the number of rows deleted by each short step. */
  prune(sweep: Sweep): AsyncIterable<number>;
}

/**
 * Conditions that together cover a table, each a few of its pages on disk. So every statement is short however large
 * the table, with no index by age for each message to pay for. A row that moves meanwhile waits for the next sweep.
 */
export async function* slicesOf(db: Db, table: PgTable, pagesInSlice = PAGES_IN_SLICE): AsyncGenerator<SQL> {
  const name = getTableName(table);
  const { [name]: pages = 0 } = await blocksIn(db, [name]);
  for (let page = 0; page < pages; page += pagesInSlice) {
    yield sql`${table}.ctid >= ${placeOf(page)} and ${table}.ctid < ${placeOf(page + pagesInSlice)}`;
  }
}

export const rowCountOf = async (db: Db, statement: SQL): Promise<number> => (await rowsOf(db, statement)).length;

export async function* deleteInSlices(db: Db, table: PgTable, which: SQL, pagesInSlice?: number) {
  for await (const slice of slicesOf(db, table, pagesInSlice)) {
    yield await rowCountOf(db, sql`delete from ${table} where ${slice} and (${which}) returning 1`);
  }
}

export const isBefore = (time: AnyPgColumn | SQL, before: Date): SQL =>
  sql`${time} < ${before.toISOString()}::timestamptz`;

/** Rows go once `time` is further back than the period, provided that each of `conditions` holds. */
export const byAge = (
  period: keyof Retention,
  time: AnyPgColumn,
  ...conditions: (SQL | ((sweep: Sweep) => SQL))[]
): Policy => ({
  tables: [time.table],
  period,
  prune(sweep) {
    const holds = conditions.map((condition) => (typeof condition === "function" ? condition(sweep) : condition));
    return deleteInSlices(sweep.db, time.table, sql.join([isBefore(time, sweep.before[period]), ...holds], sql` and `));
  },
});

export const onceExpired = (expiresAt: AnyPgColumn): Policy => ({
  tables: [expiresAt.table],
  prune: ({ db, now }) => deleteInSlices(db, expiresAt.table, isBefore(expiresAt, now)),
});

export const isIn = (column: AnyPgColumn, value: AnyPgColumn): SQL =>
  sql`exists (select from ${column.table} where ${column} = ${value})`;

/** Rows go once the row that they belong to has gone. */
export const goesWith = (owner: AnyPgColumn, reference: AnyPgColumn): Policy => ({
  tables: [reference.table],
  prune: ({ db }) =>
    deleteInSlices(db, reference.table, sql`${reference} is not null and not ${isIn(owner, reference)}`),
});
