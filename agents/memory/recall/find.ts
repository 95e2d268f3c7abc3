import type { Db } from "../../../core/db/store.ts";
import { type Hit, type Search, searchIndex } from "../../search/query.ts";
import { unindexedMessages } from "./messages.ts";

export const LONGEST_QUERY = 500;

/** Searches the index, and what was said since it last caught up. */
export const find = async (db: Db, search: Search): Promise<Hit[]> =>
  searchIndex(db, { ...search, unindexed: await unindexedMessages(db) });

/** Where a hit comes from, in plain text. */
export function citationOf({ kind, title, incident, base, file }: Hit): string {
  if (kind === "document") return [`${base}/${file}`, title].filter(Boolean).join(" › ");
  return incident ? `#${incident} ${title}` : title;
}
