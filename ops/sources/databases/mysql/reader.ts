import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { Rejected } from "../engine.ts";
import { BadStatement, collectRows, type Reader, type Row } from "../rows.ts";
import { classify, connectMysql, socketOf } from "./connection.ts";

/**
 * A read-only transaction stops writes to tables. It does not stop a statement that ends the transaction, one that
 * changes settings from inside a comment, or one that writes a file. Quotes are not parsed, so none can hide these.
 */
function check(sql: string): void {
  if (!/^[\s(]*(select|with)\b/i.test(sql)) throw new BadStatement("the statement must begin with SELECT or WITH");
  if (/\/\*(m?!|\+)/i.test(sql)) throw new BadStatement("executable comments and optimizer hints are not allowed");
  if (/\b(outfile|dumpfile)\b/i.test(sql)) throw new BadStatement("OUTFILE and DUMPFILE are not allowed");
}

/** As text, a bit or a binary id would come out blank or mangled. */
function textOf(type: string, bytes: Buffer | null): string | null {
  if (!bytes) return null;
  if (type === "BIT") return String(BigInt(`0x0${bytes.toString("hex")}`));
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : `0x${bytes.toString("hex")}`;
}

export const mysqlReader: Reader = {
  async read({ url, sql, maxRows, timeoutMs, ended }) {
    check(sql);
    const { client, rows } = await connectMysql(url, timeoutMs, ended);
    await rows(z.unknown(), "set session transaction read only");
    await rows(z.unknown(), "start transaction read only");

    return collectRows(socketOf(client), maxRows, (sink) => {
      function fail(cause: Error) {
        const error = classify(cause);
        sink.fail(error instanceof Rejected ? new BadStatement(error.message) : error);
      }
      let columns: string[] = [];
      // A statement's own LIMIT overrides this one, and is then stopped by hanging up.
      client.query(`set sql_select_limit = ${sink.limit}`).on("error", sink.fail);
      client
        .query({ sql, rowsAsArray: true, typeCast: (field) => textOf(field.type, field.buffer()) })
        .on("fields", (fields?: { name: string }[]) => {
          columns = fields?.map(({ name }) => name) ?? [];
        })
        // SELECT ... INTO a variable gives a status in place of rows.
        .on("result", (row: Row | object) => Array.isArray(row) && sink.row(row, columns))
        .on("error", fail)
        .on("end", sink.end);
    });
  },

  columnsSql: `
    select if(table_schema = database(), table_name, concat(table_schema, '.', table_name)),
      column_name, column_type, column_comment
    from information_schema.columns
    where table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema') and privileges like '%select%'
    order by table_schema, table_name, ordinal_position`,
};
