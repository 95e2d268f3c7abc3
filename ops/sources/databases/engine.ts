import { z } from "zod";

/** Drivers give large integers and decimals as text. */
export const figure = z.coerce.number();

export const sessionRow = z.object({
  id: figure,
  user: z.string(),
  database: z.string(),
  /** `background` is the server's own work; `hidden` is a session that this account may not see into. */
  state: z.enum(["active", "idle", "idle in transaction", "background", "hidden"]),
  /** How long it has been in that state. */
  seconds: figure,
  transactionSeconds: figure,
  statement: z.string(),
  /** Differs between two connections that had the same id, and between two transactions on one. */
  transactionMark: z.string(),
  /** Differs between two statements in one transaction. */
  statementMark: z.string(),
});
export type Session = z.output<typeof sessionRow>;

/** `blocker` is 0 where the server does not say who holds the lock. */
export const waitRow = z.object({ waiter: figure, blocker: figure, seconds: figure });
export type Wait = z.output<typeof waitRow>;

export const usageRow = z.object({ used: figure, allowed: figure });

export const statementRow = z.object({ statement: z.string(), calls: figure, totalSeconds: figure });
export type StatementTotal = z.output<typeof statementRow>;

/** A replica, a primary or a slot, as seen from this server. */
export interface Link {
  name: string;
  connected: boolean;
  lagSeconds?: number;
  /** Log that it has yet to take or apply. */
  backlogBytes?: number;
}

export const MAX_ROWS = 5000;

/** An open connection, which hides how Postgres and MySQL differ. */
export interface Database {
  /** Without this connection, and with literals masked. Those in a transaction or at work come first. */
  sessions(): Promise<Session[]>;
  /** Set when the account sees only its own sessions: what to grant. */
  missingGrant(): Promise<string | undefined>;
  connections(): Promise<z.output<typeof usageRow>[]>;
  waits(): Promise<Wait[]>;
  /** The costliest since the counters were reset, or why there are no such figures. */
  statementTotals(): Promise<StatementTotal[] | { absent: string }>;
  links(): Promise<Link[]>;
  cancel(id: number): Promise<void>;
  end(id: number): Promise<void>;
}

/** The server turned the connection away because it has no place left. */
export class ServerFull extends Error {}

/** The server answered with an error, so the statement is known not to have taken effect. */
export class Rejected extends Error {}

export interface Connection {
  rows<Row>(row: z.ZodType<Row>, sql: string): Promise<Row[]>;
}

export function unlessRejected(error: unknown): undefined {
  if (!(error instanceof Rejected)) throw error;
}
