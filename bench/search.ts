// Times search over many messages on a real Postgres. docs/recall.md has the method.
import { parseArgs } from "node:util";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { find } from "../agents/memory/recall/find.ts";
import { seenFrom, tagsOfMessage } from "../agents/memory/recall/visibility.ts";
import { addEntries, type Entry } from "../agents/search/entries.ts";
import type { Address } from "../core/chat/address.ts";
import { Directory } from "../core/chat/directory.ts";
import { openClusterStore } from "../core/db/cluster.ts";
import type { Db } from "../core/db/store.ts";
import { Servers } from "./servers.ts";

const TARGET_P95_MS = 100;
const VOCABULARY = 50_000;
const BATCH = 2000;
const INDEX = "search_entries_tokens_index";

const { values } = parseArgs({
  options: { messages: { type: "string", default: "1000000" }, queries: { type: "string", default: "1200" } },
});
const [MESSAGES, QUERIES] = [Number(values.messages), Number(values.queries)];
if (!(MESSAGES >= 1000 && QUERIES >= 100)) throw new Error("Give at least --messages 1000 and --queries 100.");

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
const below = (count: number) => Math.floor(random() * count);
const times = <Item>(count: number, make: (at: number) => Item) => Array.from({ length: count }, (_, at) => make(at));
/** From 0, with a chance that falls as 1 / rank. */
const zipf = (count: number) => Math.floor((count + 1) ** random()) - 1;

const syllable = () => "tnsrdlcmpfbghvw".charAt(zipf(15)) + "eaoiu".charAt(zipf(5));
const character = () => String.fromCodePoint(0x4e00 + zipf(3500));
const english = times(VOCABULARY, (rank) => times(rank < 30 ? 2 : 2 + below(3), syllable).join(""));
const chinese = times(VOCABULARY, (rank) => times(rank < 10 ? 1 : 2 + below(2), character).join(""));
const word = (words: string[], among = VOCABULARY) => words[zipf(among)] ?? "";

const chatOf = (rank: number): Address => ({ channel: "hook", chat: rank % 4 === 3 ? `@user${rank}` : `group${rank}` });

function message(at: number): Entry {
  const length = 4 + below(12) + (random() < 0.1 ? below(80) : 0);
  const said = at % 2 ? times(length, () => word(english)).join(" ") : times(length, () => word(chinese)).join("");
  return {
    source: `message:${at}`,
    title: "somebody",
    text: random() < 0.2 ? `${said} host-${below(5000)}` : said,
    at: new Date(Date.UTC(2026, 0) + at * 30_000),
    tags: tagsOfMessage(chatOf(zipf(400)), null),
  };
}

const MIX: Record<string, () => string> = {
  "very common word": () => word(english, 10),
  "very common character": () => word(chinese, 10),
  "any word": () => word(english),
  "any Chinese word": () => word(chinese),
  "rare word": () => english[below(VOCABULARY)] ?? "",
  prefix: () => word(english).slice(0, 2 + below(3)),
  "two words": () => `${word(english)} ${word(english)}`,
  "common and rare": () => `${word(english, 10)} ${english[below(VOCABULARY)]}`,
  "Chinese phrase": () => word(chinese) + word(chinese),
  "quoted common words": () => `"${word(english, 30)} ${word(english, 30)}"`,
  "host name": () => `host-${below(5000)}`,
  "no match": () => `${word(english, 10)} zzz${below(1000)}`,
};

const directory = new Directory({ channels: {}, people: {}, teams: {}, rooms: {} });
const reading = (chat: Address, role: "viewer" | "admin") => seenFrom(directory, chat, { id: "", name: "", role });
const READERS: Record<string, () => string[]> = {
  "admin key": () => reading({ channel: "api", chat: "@key:1" }, "admin"),
  "busiest chat": () => reading(chatOf(0), "viewer"),
  "any chat": () => reading(chatOf(below(400)), "viewer"),
};

/** The index is built once at the end, which is several times quicker than keeping it up. */
async function load(db: Db): Promise<void> {
  const [index] = await db
    .select({ definition: sql<string>`indexdef` })
    .from(sql`pg_indexes`)
    .where(sql`indexname = ${INDEX}`);
  await db.execute(sql`drop index ${sql.identifier(INDEX)}`);
  let writing = Promise.resolve();
  for (let from = 0; from < MESSAGES; from += BATCH) {
    const entries = times(Math.min(BATCH, MESSAGES - from), (at) => message(from + at));
    const previous = writing;
    writing = addEntries(db, "message", entries);
    await previous;
  }
  await writing;
  await db.execute(sql.raw(`set maintenance_work_mem = '256MB'; ${index?.definition}`));
  await db.execute(sql`vacuum analyze`);
  await db.execute(sql`checkpoint`);
}

interface Sample {
  labels: string[];
  ms: number;
  found: boolean;
}

function summarise(samples: Sample[]) {
  const sorted = samples.map(({ ms }) => ms).sort((a, b) => a - b);
  const at = (share: number) => Number(sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(1));
  const withHits = samples.filter(({ found }) => found).length;
  return { queries: samples.length, withHits, p50: at(0.5), p95: at(0.95), max: at(1) };
}

const servers = new Servers();
try {
  const { db, close } = await openClusterStore((await servers.postgres()).url, pino({ level: "warn" }));
  const began = performance.now();
  await load(db);
  console.log(`Loaded ${MESSAGES} messages in ${Math.round((performance.now() - began) / 1000)} s. Times are in ms.`);

  const samples: Sample[] = [];
  while (samples.length < QUERIES) {
    for (const [reader, tagsOf] of Object.entries(READERS)) {
      for (const [kind, queryOf] of Object.entries(MIX)) {
        const search = { query: queryOf(), tags: tagsOf(), limit: 20 };
        const start = performance.now();
        const hits = await find(db, search);
        samples.push({ labels: ["all", kind, reader], ms: performance.now() - start, found: hits.length > 0 });
      }
    }
  }
  await close();
  const rowOf = (label: string) => [label, summarise(samples.filter(({ labels }) => labels.includes(label)))];
  console.table(Object.fromEntries([...Object.keys(MIX), ...Object.keys(READERS), "all"].map(rowOf)));

  const { p95, withHits } = summarise(samples);
  if (withHits < samples.length / 3) throw new Error("Too few queries found anything for the times to count.");
  console.log(`p95 is ${p95} ms; the target is under ${TARGET_P95_MS} ms.`);
  process.exitCode = p95 < TARGET_P95_MS ? 0 : 1;
} finally {
  await servers.stop();
}
