import { inArray, sql } from "drizzle-orm";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { type EntryKind, searchCounters, searchEntries } from "../../core/search/tables.ts";
import { cleanText } from "../../core/util/text.ts";
import { vectorOf } from "./tokens.ts";

/** Every token starts with its entry's shelf, so that one index serves as many small ones, searched newest first. */
export const SHELF_SIZE = 8192;
export const shelfName = (kind: EntryKind, number: number): string => `${kind[0]}${number}`;

/** The tag of what anybody with a role may find. */
export const EVERYONE = "everyone";

const LONGEST_ENTRY = 4000;
const ROWS_PER_INSERT = 500;

export type Entry = Omit<typeof searchEntries.$inferInsert, "tokens" | "kind"> & {
  /** A reader finds it only with one of these. */
  tags: string[];
};

/** Cuts a long text at line ends, else at spaces. The pieces, joined, are the text again. */
export function inPieces(entry: Entry): Entry[] {
  const pieces = entry.text.match(
    new RegExp(
      `.{1,${LONGEST_ENTRY}}$|.{1,${LONGEST_ENTRY}}\\n|.{1,${LONGEST_ENTRY}}[ 。]|.{1,${LONGEST_ENTRY}}`,
      "gsu",
    ),
  );
  return (pieces ?? [""]).map((text) => ({ ...entry, text: cleanText(text) }));
}

/** An author's name is no part of what a message says. */
export const tokensOf = (kind: EntryKind, shelf: string, { title, text, file, tags }: Entry): string =>
  vectorOf(shelf, kind === "message" ? "" : `${file ?? ""} ${title}`, text, tags);

export async function addEntries(db: Db, kind: EntryKind, entries: Entry[]): Promise<void> {
  const pieces = entries.flatMap(inPieces);
  if (pieces.length === 0) return;
  const { value } = theRow(
    await db
      .insert(searchCounters)
      .values({ name: kind, value: pieces.length })
      .onConflictDoUpdate({
        target: searchCounters.name,
        set: { value: sql`${searchCounters.value} + ${pieces.length}` },
      })
      .returning(),
  );
  for (let from = 0; from < pieces.length; from += ROWS_PER_INSERT) {
    const rows = pieces.slice(from, from + ROWS_PER_INSERT).map(({ tags, ...entry }, at) => {
      const shelf = shelfName(kind, Math.floor((value - pieces.length + from + at) / SHELF_SIZE));
      return { ...entry, tokens: tokensOf(kind, shelf, { ...entry, tags }) };
    });
    // One parameter for all the rows, which costs far less to build than ten for each.
    await db.execute(sql`
      insert into ${searchEntries} (kind, source, title, text, at, session_id, incident, base, file, tokens)
      select ${kind}, * from json_to_recordset(${JSON.stringify(rows)}::text::json) as entry(source text, title text,
        text text, at timestamptz, "sessionId" uuid, incident integer, base text, file text, tokens tsvector)`);
  }
}

export async function removeEntries(db: Db, sources: string[]): Promise<void> {
  if (sources.length > 0) await db.delete(searchEntries).where(inArray(searchEntries.source, sources));
}
