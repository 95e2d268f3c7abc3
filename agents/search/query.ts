import { type SQL, sql } from "drizzle-orm";
import type { Db } from "../../core/db/store.ts";
import { ENTRY_KINDS, type EntryKind, searchCounters, searchEntries } from "../../core/search/tables.ts";
import { clip, oneLine, sliceWhole } from "../../core/util/text.ts";
import { type Entry, inPieces, SHELF_SIZE, shelfName, tokensOf } from "./entries.ts";
import { queriesOf, type Term, termsOf, withWordsApart } from "./tokens.ts";

/** Only so many of the newest matches are ranked, so a common word costs no more as the index grows. */
const RANKED: Record<EntryKind, number> = { message: 500, incident: 500, document: 2000 };
/** A runbook or an incident's record says more than a remark with the same words. */
const WEIGHT: Record<EntryKind, number> = { message: 1, incident: 1.5, document: 1.5 };
const KEPT_OF_EACH_KIND = 200;
const SNIPPET_LENGTH = 240;
const SNIPPET_LEAD = 60;

export interface Search {
  query: string;
  /** What the reader may see. */
  tags: string[];
  kind?: EntryKind;
  limit: number;
  /** Messages that the index does not have yet, searched as if it had. */
  unindexed?: Entry[];
}

export interface Hit extends Required<Omit<Entry, "tags">> {
  kind: EntryKind;
  snippet: string;
  score: number;
}

/** Entries that have every term, best first. */
export async function searchIndex(db: Db, search: Search): Promise<Hit[]> {
  const counts = new Map((await db.select().from(searchCounters)).map(({ name, value }) => [name, value]));
  for (const query of new Set([search.query, withWordsApart(search.query)])) {
    const terms = termsOf(query);
    if (terms.length === 0) break;
    const hits: Hit[] = [];
    for (const kind of search.kind ? [search.kind] : ENTRY_KINDS) {
      const count = counts.get(kind) ?? 0;
      const unindexed = kind === "message" ? (search.unindexed ?? []) : [];
      if (count > 0) hits.push(...(await rank(db, kind, terms, onShelves(kind, count, terms, search.tags))));
      if (unindexed.length > 0) hits.push(...(await rank(db, kind, terms, among(unindexed, terms, search.tags))));
    }
    if (hits.length > 0) return bestOf(hits).slice(0, search.limit);
  }
  return [];
}

const asQueries = (queries: ReturnType<typeof queriesOf>[]) =>
  sql`json_to_recordset(${JSON.stringify(queries)}::text::json) as q("all" tsquery, "any" tsquery, exact tsquery, visible tsquery)`;

/** The shelves are visited in order until there are enough matches. `offset 0` keeps each visit a probe of the index. */
function onShelves(kind: EntryKind, count: number, terms: Term[], tags: string[]): SQL {
  const shelves = Array.from({ length: Math.ceil(count / SHELF_SIZE) }, (_, number) => shelfName(kind, number));
  return sql`
    select entry.*, q.* from ${asQueries(shelves.reverse().map((shelf) => queriesOf(shelf, terms, tags)))},
      lateral (select id from (
        select id from ${searchEntries} where tokens @@ q."all" and tokens @@ q.visible offset 0
      ) matches order by id desc limit ${RANKED[kind]}) newest,
      lateral (select * from ${searchEntries} where id = newest.id offset 0) entry
    limit ${RANKED[kind]}`;
}

function among(entries: Entry[], terms: Term[], tags: string[]): SQL {
  const rows = entries
    .filter((entry) => entry.tags.some((tag) => tags.includes(tag)))
    .flatMap(inPieces)
    .map((entry) => ({ ...entry, session_id: entry.sessionId, tokens: tokensOf("message", "new", entry) }));
  return sql`
    select * from json_populate_recordset(null::${searchEntries}, ${JSON.stringify(rows)}::text::json),
      ${asQueries([queriesOf("new", terms, tags)])}
    where tokens @@ q."all"`;
}

/** Whole words, a title, a short text and terms that stand close together all raise the score. */
async function rank(db: Db, kind: EntryKind, terms: Term[], matches: SQL): Promise<Hit[]> {
  const rows = await db
    .select({
      source: sql<string>`source`,
      title: sql<string>`title`,
      text: sql<string>`text`,
      at: sql`at`.mapWith(searchEntries.at),
      sessionId: sql<string | null>`session_id`,
      incident: sql<number | null>`incident`,
      base: sql<string | null>`base`,
      file: sql<string | null>`file`,
      score: sql<number>`ts_rank(tokens, exact, 1) + ts_rank(tokens, "any", 1) + ts_rank(tokens, "all", 1)`.as("score"),
    })
    .from(sql`(${matches}) matches`)
    .orderBy(sql`score desc, at desc`)
    .limit(KEPT_OF_EACH_KIND);
  return rows.map((row) => ({ ...row, kind, score: row.score * WEIGHT[kind], snippet: snippetOf(row.text, terms) }));
}

/** One hit for each passage, incident and wording: a message may have gone to several chats, or be indexed meanwhile. */
function bestOf(hits: Hit[]): Hit[] {
  const seen = new Set<string>();
  return hits
    .toSorted((a, b) => b.score - a.score || b.at.getTime() - a.at.getTime())
    .filter(({ kind, source, title, text, sessionId }) => {
      const key = kind === "message" ? `${sessionId} ${title} ${text}` : `${source} ${title}`;
      return !seen.has(key) && seen.add(key);
    });
}

function snippetOf(text: string, terms: Term[]): string {
  const line = oneLine(text);
  if (line.length <= SNIPPET_LENGTH) return line;
  const lower = line.toLowerCase();
  const places = terms.map(({ shown }) => lower.indexOf(shown)).filter((place) => place >= 0);
  const termsNear = (from: number) => places.filter((at) => at >= from && at < from + SNIPPET_LENGTH - SNIPPET_LEAD);
  const [best = 0] = places.toSorted((a, b) => termsNear(b).length - termsNear(a).length || a - b);
  const from = Math.max(0, best - SNIPPET_LEAD);
  return clip((from > 0 ? "…" : "") + sliceWhole(line, from), SNIPPET_LENGTH);
}
