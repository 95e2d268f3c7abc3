import { BadStatement, collectRows, type Reader, type Row } from "../rows.ts";
import { connectPostgres, localSettings } from "./connection.ts";

/**
 * Before Postgres 16, set_config can reset a transaction to writable. The others could spell it out of sight: the
 * built-in functions that run SQL given as text, and Unicode escapes in a name.
 */
const CHANGES_SETTINGS = /set_config|query_to_xml|\bts_stat\b|ts_rewrite|u&"/i;

export const postgresReader: Reader = {
  async read({ url, sql, maxRows, timeoutMs, ended }) {
    const forbidden = CHANGES_SETTINGS.exec(sql);
    if (forbidden) throw new BadStatement(`${forbidden[0]} is not allowed`);
    const { default: pg } = await import("pg");
    const { client } = await connectPostgres(url, timeoutMs, ended);
    const blame = (error: Error) => (error instanceof pg.DatabaseError ? new BadStatement(error.message) : error);

    // It is never committed: closing the connection rolls it back.
    await client.query(`begin read only; ${localSettings(timeoutMs)}`);
    // The extended protocol takes one statement, and a cursor takes only a query that changes nothing.
    const declare = { text: `declare answer no scroll cursor for\n${sql}`, queryMode: "extended" };
    await client.query(declare).catch((error) => Promise.reject(blame(error)));

    return collectRows(client.connection.stream, maxRows, (sink) => {
      // One fetch, so that statement_timeout covers all of the reading.
      const fetch = {
        text: `fetch ${sink.limit} from answer`,
        rowMode: "array",
        types: { getTypeParser: () => String },
      };
      client
        .query(new pg.Query<Row>(fetch))
        .on("row", (row, result) => sink.row(row, result?.fields.map(({ name }) => name) ?? []))
        .on("error", (error) => sink.fail(blame(error)))
        .on("end", sink.end);
    });
  },

  columnsSql: `
    select c.oid::regclass, quote_ident(attname), format_type(atttypid, atttypmod), col_description(c.oid, attnum)
    from pg_class c join pg_namespace n on n.oid = relnamespace join pg_attribute on attrelid = c.oid
    where relkind in ('r', 'p', 'v', 'm', 'f') and not relispartition and attnum > 0 and not attisdropped
      and nspname !~ '^(pg_|information_schema$)'
      and has_schema_privilege(n.oid, 'usage') and has_column_privilege(c.oid, attnum, 'select')
    order by nspname, relname, attnum`,
};
