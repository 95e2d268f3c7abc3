import { copyFile, mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { Database } from "node-sqlite3-wasm";
import { didYouMean } from "../../../core/config/suggest.ts";
import { cleanText, clip } from "../../../core/util/text.ts";
import type { KnowledgeBase } from "./config.ts";
import type { Document, Snapshot } from "./documents.ts";

const ROWS_PER_READ = 200;
const LONGEST_NAME = 300;

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;
const unquoted = (word: string) => word.trim().replace(/^["'`[]|["'`\]]$/g, "");

/** The rows are indexed like any file's, so Chinese is found whichever tokenizer the table has. */
export async function readSqlite(settings: KnowledgeBase, table: string): Promise<Snapshot> {
  const { path } = settings;
  const version = await versionOf(path);
  return {
    version,
    async *documents() {
      // This build can share neither SQLite's locks nor a write-ahead log, so it reads a copy.
      const folder = await mkdtemp(join(tmpdir(), "dutyroom-sqlite-"));
      let db: Database | undefined;
      try {
        const copy = join(folder, "copy");
        await copyFile(path, copy);
        await copyFile(`${path}-wal`, `${copy}-wal`).catch(unlessMissing);
        if ((await versionOf(path)) !== version) throw new Error("It was written to while it was being copied.");
        const { default: sqlite } = await import("node-sqlite3-wasm");
        db = new sqlite.Database(copy, { readOnly: true });
        db.exec("pragma locking_mode = exclusive");
        yield* rowsOf(db, table, settings);
      } finally {
        db?.close();
        await rm(folder, { recursive: true, force: true });
      }
    },
  };
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

async function versionOf(path: string): Promise<string> {
  const files = [await stat(path), await stat(`${path}-wal`).catch(unlessMissing)];
  return JSON.stringify(files.map((info) => info && [info.size, info.mtimeMs]));
}

/** Goes to the table that holds the text, since this build lacks FTS3, FTS4 and other people's tokenizers. */
function locate(db: Database, table: string) {
  const tables = db.all("select name, sql from sqlite_master where sql like 'create virtual table%using%fts%'");
  const declared = tables.find(({ name }) => String(name).toLowerCase() === table.toLowerCase())?.sql;
  if (!declared) {
    const names = tables.map(({ name }) => String(name));
    throw new Error(`It has no FTS table named ${table}.${didYouMean(table, names)}`);
  }
  const inside = /using\s+fts\d\s*\((.*)\)/is.exec(String(declared))?.[1] ?? "content";
  const items = (inside.match(/(?:"[^"]*"|'[^']*'|[^,])+/g) ?? []).map((item) => item.trim());
  const option = (key: string) =>
    items.map((item) => new RegExp(`^${key}\\s*=(.*)`, "is").exec(item)?.[1]).find((value) => value !== undefined);
  const columns = items
    .filter((item) => !/^\w+\s*=|^tokenize\s/i.test(item))
    .map((item) => unquoted(/^("[^"]*"|'[^']*'|`[^`]*`|\[[^\]]*\]|\S+)/.exec(item)?.[0] ?? ""));

  const content = option("content");
  if (content === undefined) {
    const from = quoted(`${table}_content`);
    const stored = db.all(`pragma table_info(${from})`).map(({ name }) => String(name));
    return { from, rowid: "rowid", columns, stored: stored.slice(1, columns.length + 1) };
  }
  if (!unquoted(content)) throw new Error(`${table} is contentless, so it holds no text to cite. Use another table.`);
  const rowid = quoted(unquoted(option("content_rowid") ?? "rowid"));
  return { from: quoted(unquoted(content)), rowid, columns, stored: columns };
}

async function* rowsOf(db: Database, table: string, settings: KnowledgeBase): AsyncIterable<Document> {
  const { from, rowid, columns, stored } = locate(db, table);
  const placeOf = (named: string | undefined, usual: RegExp) => {
    const place = columns.findIndex((name) => (named ? name.toLowerCase() === named.toLowerCase() : usual.test(name)));
    if (named && place < 0) throw new Error(`${table} has no column named ${named}. It has ${columns.join(", ")}.`);
    return place;
  };
  const fileAt = placeOf(settings.file_column, /^(path|file|filename|url)$/i);
  const titleAt = placeOf(settings.title_column, /^(title|heading)$/i);
  const selected = stored.map((name, at) => `cast(${quoted(name)} as text) as c${at}`).join(", ");
  const rows = db.prepare(`select ${rowid} as id, ${selected} from ${from} order by 1`);
  const names = new Set<string>();
  try {
    for (const row of rows.iterate()) {
      const cells = columns.map((_, at) => cleanText(String(row[`c${at}`] ?? "")));
      const name = clip(cells[fileAt] || table, LONGEST_NAME);
      const file = cells[fileAt] && !names.has(name) ? name : `${name}#${row.id}`;
      const title = clip(cells[titleAt] ?? "", LONGEST_NAME);
      const content = cells.filter((_, at) => at !== fileAt && at !== titleAt).join("\n\n");
      yield { file, title, content: content.trim() || title, format: "text" };
      if (names.add(file).size % ROWS_PER_READ === 0) await breathe();
    }
  } finally {
    rows.finalize();
  }
}
