import { appendFile, type FileHandle, mkdir, mkdtemp, open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Db } from "../../core/db/store.ts";
import { grouped } from "../../core/util/collections.ts";
import { lockFolder } from "../../core/util/folder-lock.ts";
import { parseJson } from "../../core/util/json.ts";
import type { Log } from "../../core/util/log.ts";
import { isInMirror, mirrorPage, readMirror, toNdjson } from "./read.ts";

const DAY_FILE = /^(\d{4}-\d\d-\d\d)\.ndjson$/;
const NEWLINE = 0x0a;
const CHUNK_BYTES = 64 * 1024;

const markSchema = z.object({ seq: z.int(), at: z.string() });
type Mark = z.output<typeof markSchema>;

/** Keeps a complete copy of the mirror in `YYYY-MM-DD.ndjson` files (UTC). The files themselves are its only cursor. */
export class Exporter {
  readonly #db: Db;
  readonly #log: Log;
  readonly #folder: string;
  #unlock: (() => Promise<void>) | undefined;
  #position: { day: string; seq: number } | undefined;

  constructor(db: Db, log: Log, folder: string) {
    this.#db = db;
    this.#log = log;
    this.#folder = folder;
  }

  async export(): Promise<void> {
    if (!this.#position) await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    // Gateways that share a data folder take turns.
    this.#unlock ??= await lockFolder(this.#folder);
    if (!this.#unlock) return;
    let { day, seq } = this.#position ?? (await this.#findPosition());
    // If a write fails halfway, the next turn must look at the file again.
    this.#position = undefined;
    for await (const page of readMirror(this.#db, { after: seq })) {
      const byDay = grouped(page, ({ at }) => {
        // An event that commits after midnight goes in the new day's file, so the files stay in order.
        if (at.slice(0, 10) > day) day = at.slice(0, 10);
        return day;
      });
      seq = page.at(-1)?.seq ?? seq;
      for (const [name, lines] of byDay) await appendFile(this.#fileOf(name), toNdjson(lines), { mode: 0o600 });
    }
    this.#position = { day, seq };
  }

  async close(): Promise<void> {
    await this.#unlock?.();
  }

  #fileOf(day: string): string {
    return join(this.#folder, `${day}.ndjson`);
  }

  async #findPosition(): Promise<{ day: string; seq: number }> {
    const days = await daysIn(this.#folder);
    for (const day of days.reverse()) {
      const file = await open(this.#fileOf(day), "r+");
      const last = await trimToLastWholeLine(file).finally(() => file.close());
      if (!last) continue;
      if ((await isInMirror(this.#db, last)) || (await wasPruned(this.#db, last))) return { day, seq: last.seq };
      const aside = await mkdtemp(join(this.#folder, "earlier-database-"));
      for (const name of days.reverse()) await rename(this.#fileOf(name), join(aside, `${name}.ndjson`));
      this.#log.warn({ movedTo: aside }, "The mirror files came from another database, so they were moved aside");
      break;
    }
    return { day: "", seq: 0 };
  }
}

/** Oldest first. */
const daysIn = async (folder: string): Promise<string[]> =>
  (await readdir(folder)).flatMap((name) => DAY_FILE.exec(name)?.[1] ?? []).sort();

/** Numbers are given without gaps, so one that is missing below a later line was pruned. */
async function wasPruned(db: Db, { seq }: Mark): Promise<boolean> {
  const [next] = (await mirrorPage(db, seq - 1)).lines;
  return next !== undefined && next.seq > seq;
}

/** Deletes the days that ended before this time. The newest file stays, since it is the cursor. */
export async function pruneDayFiles(folder: string, before: Date): Promise<void> {
  const old = (await daysIn(folder)).slice(0, -1).filter((day) => day < before.toISOString().slice(0, 10));
  for (const day of old) await rm(join(folder, `${day}.ndjson`), { force: true });
}

/** Cuts off whatever a crash left after the last whole line, and returns that line. */
async function trimToLastWholeLine(file: FileHandle): Promise<Mark | undefined> {
  let end = await afterLastNewline(file, (await file.stat()).size);
  while (end > 0) {
    const start = await afterLastNewline(file, end - 1);
    const { buffer } = await file.read(Buffer.alloc(end - start), 0, end - start, start);
    const mark = markSchema.safeParse(parseJson(buffer.toString())).data;
    if (mark) {
      await file.truncate(end);
      return mark;
    }
    end = start;
  }
  await file.truncate(0);
  return undefined;
}

async function afterLastNewline(file: FileHandle, before: number): Promise<number> {
  for (let end = before; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const { buffer } = await file.read(Buffer.alloc(end - start), 0, end - start, start);
    if (buffer.includes(NEWLINE)) return start + buffer.lastIndexOf(NEWLINE) + 1;
  }
  return 0;
}
