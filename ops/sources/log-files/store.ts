import { basename } from "node:path";
import { z } from "zod";
import { MINUTE_MS } from "../../../core/clock.ts";
import { text } from "../../../core/config/fields.ts";
import { describeError } from "../../../core/errors.ts";
import { eachLine } from "../../analysis/lines.ts";
import { parseLine, TIME_KEYS } from "../logs/line.ts";
import { type LogEntry, type LogPage, type LogQuery, type LogStore, newestFirst, reaches } from "../logs/store.ts";
import { type Named, sourceFields } from "../source.ts";
import { findFiles, type LogFile, pathsField } from "./find.ts";
import { sliceOf } from "./slice.ts";

const MOST_FILES = 64;
const MOST_BYTES_A_FILE = 8 * 2 ** 20;
const MOST_BYTES = 32 * 2 ** 20;
const LONGEST_ENTRY = 16_000;

export const logFilesSchema = z.strictObject({
  type: z.literal("log_files"),
  paths: pathsField,
  service: text.optional().describe("Whose lines these are. Default: a JSON line's service, or else the file's name"),
  ...sourceFields,
});

type Source = Named<z.output<typeof logFilesSchema>>;

export const logFileStore = (source: Source): LogStore => ({
  id: source.id,
  service: source.service,
  read: (query, { signal }) => readFiles(source, query, signal),
});

async function readFiles(source: Source, query: LogQuery, signal: AbortSignal): Promise<LogPage> {
  const { files, gaps } = await findFiles(source);
  const written = files.filter((file) => file.bytes > 0 && file.modifiedMs >= query.fromMs - MINUTE_MS);
  if (written.length > MOST_FILES) gaps.push(`Only the newest ${MOST_FILES} of ${written.length} files were read.`);
  const mostBytes = Math.floor(Math.min(MOST_BYTES_A_FILE, MOST_BYTES / Math.min(MOST_FILES, written.length)));

  const wanted = query.text?.toLowerCase() ?? "";
  let entries: LogEntry[] = [];
  let total = 0;
  let unreadBeforeMs = 0;
  const keepNewest = () => entries.sort(newestFirst).slice(0, query.limit);
  const collect = (entry: LogEntry) => {
    if (query.service && entry.service !== query.service) return;
    if (!reaches(entry, query.level) || !entry.text.toLowerCase().includes(wanted)) return;
    total++;
    if (entries.push(entry) > 2 * query.limit) entries = keepNewest();
  };
  for (const file of written.slice(0, MOST_FILES)) {
    signal.throwIfAborted();
    try {
      unreadBeforeMs = Math.max(unreadBeforeMs, await scan(file, source, query, mostBytes, collect));
    } catch (error) {
      gaps.push(`${file.path} was not read in full: ${describeError(error).replace(/\.$/, "")}.`);
    }
  }
  entries = keepNewest();
  const cutAtMs = Math.max(unreadBeforeMs, total > entries.length ? (entries.at(-1)?.timeMs ?? 0) : 0);
  const filters = JSON.stringify({ service: query.service, text: query.text, level: query.level });
  return {
    entries,
    total: unreadBeforeMs ? undefined : total,
    cutAtMs: cutAtMs || undefined,
    gaps,
    query: `${source.paths.join(" ")}${filters === "{}" ? "" : ` ${filters}`}`,
  };
}

/** Visits the file's entries in the period. Returns the time before which some were left unread, or else 0. */
async function scan(file: LogFile, source: Source, query: LogQuery, bytes: number, visit: (entry: LogEntry) => void) {
  const { lines, cut } = await sliceOf(file, query, bytes);
  const fileService = basename(file.path).replace(/(?<=.)\..*/, "");
  let entry: LogEntry | undefined;
  let firstMs: number | undefined;
  let visited = false;
  const finish = () => {
    if (!entry || entry.timeMs < query.fromMs || entry.timeMs >= query.toMs) return;
    visited = true;
    visit(entry);
  };
  await eachLine(lines, (whole) => {
    const { timeMs, level, message, service = fileService } = parseLine(whole, file.modifiedMs);
    const line = whole.slice(0, LONGEST_ENTRY);
    if (timeMs !== undefined) {
      finish();
      firstMs ??= timeMs;
      entry = { timeMs, level, message, text: line, service: source.service ?? service };
    } else if (entry && line && entry.text.length < LONGEST_ENTRY) {
      entry.text += `\n${line}`;
      entry.level ??= level;
    }
  });
  finish();

  if (firstMs === undefined)
    throw new Error(
      `its lines have no time in a known format, such as RFC 3339, or in JSON under one of ${TIME_KEYS.join(", ")}`,
    );
  const writtenInPeriod = file.modifiedMs > query.fromMs + MINUTE_MS && file.modifiedMs <= query.toMs;
  const driftMs = Math.abs(file.modifiedMs - (entry?.timeMs ?? 0));
  // Zones differ by half an hour or more.
  if (!visited && writtenInPeriod && driftMs > 29 * MINUTE_MS && !file.path.endsWith(".gz"))
    throw new Error("it was written in this period, but no line is dated so. Have the log state its time zone");
  return cut && firstMs > query.fromMs ? Math.min(firstMs, query.toMs) : 0;
}
