import type { Duplex } from "node:stream";

/** Counted on the wire, since a driver holds a whole row before it hands it over. */
export const MAX_READ_MIB = 4;
/** How far past the rows that are kept the rest is counted. */
const COUNTED_ROWS = 1000;

export type Row = (string | null)[];

export interface Table {
  columns: string[];
  rows: Row[];
  /** Seen and not kept. */
  more: number;
  /** Why reading stopped before the end. */
  cutBy?: "rows" | "bytes";
}

interface Statement {
  url: string;
  sql: string;
  maxRows: number;
  timeoutMs: number;
  ended: AbortSignal;
}

/** How one kind of server runs a statement that somebody else wrote. */
export interface Reader {
  read(statement: Statement): Promise<Table>;
  /** Lists table, column, type and comment, for the columns that the account may read. */
  columnsSql: string;
}

/** The statement is at fault, and not the server or the account. */
export class BadStatement extends Error {}

interface Sink {
  /** The most rows to ask the server for. */
  limit: number;
  row(row: Row, columns: string[]): void;
  end(): void;
  fail(error: Error): void;
}

/** Keeps the first rows of a stream, and hangs up once it has seen enough. */
export function collectRows(socket: Duplex, maxRows: number, start: (sink: Sink) => void): Promise<Table> {
  return new Promise((resolve, reject) => {
    const table: Table = { columns: [], rows: [], more: 0 };
    function cut(by: Table["cutBy"]) {
      table.cutBy ??= by;
      resolve(table);
      socket.destroy();
    }
    let bytes = 0;
    socket.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_READ_MIB * 2 ** 20) cut("bytes");
    });
    socket.on("close", () => reject(new Error("the server closed the connection")));
    start({
      limit: maxRows + COUNTED_ROWS,
      row(row, columns) {
        if (table.cutBy) return;
        table.columns = columns;
        if (table.rows.length < maxRows) table.rows.push(row);
        else if (++table.more === COUNTED_ROWS) cut("rows");
      },
      end: () => resolve(table),
      fail: reject,
    });
  });
}
