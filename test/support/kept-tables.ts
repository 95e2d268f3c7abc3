import { getTableName } from "drizzle-orm";
import { retentionRules } from "../../src/open-features.ts";

/** The names of the tables that no sweep prunes, for one reason or for any. */
export const keptTables = (reason?: "madeByPeople"): string[] =>
  retentionRules
    .flatMap(({ kept = {} }) => (reason ? (kept[reason] ?? []) : Object.values(kept).flat()))
    .map(getTableName);
