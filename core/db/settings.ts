import { type SQL, sql } from "drizzle-orm";

/**
 * What our statements and the drivers' parsers take for granted. A server, a database or a role may have other
 * defaults: under `DateStyle = 'SQL, DMY'`, the fifth of January would be read as the first of May.
 */
export const NEUTRAL_SETTINGS = {
  DateStyle: "ISO, YMD",
  IntervalStyle: "postgres",
  TimeZone: "UTC",
  client_encoding: "UTF8",
  bytea_output: "hex",
  extra_float_digits: "3",
  standard_conforming_strings: "on",
  array_nulls: "on",
  // Whoever has waited for a row's lock must then see what its holder wrote.
  default_transaction_isolation: "read committed",
};

export function setAll(settings: Record<string, string>, scope: "session" | "transaction"): SQL {
  const changes = Object.entries(settings).map(
    ([name, value]) => sql`set_config(${name}, ${value}, ${scope === "transaction"})`,
  );
  return sql`select ${sql.join(changes, sql`, `)}`;
}
