import { basename } from "node:path";
import { z } from "zod";
import { MINUTE_MS } from "../../../core/clock.ts";
import { text } from "../../../core/config/fields.ts";
import { describeError } from "../../../core/errors.ts";
import { withoutTerminalCodes } from "../../../core/redact/normalise.ts";
import { clip } from "../../../core/text.ts";
import { eachLine } from "../../analysis/lines.ts";
import { parseLine, TIME_KEYS } from "../logs/line.ts";
import { KEY_WRITTEN_MS, maskEntry, maskLine, showsKey } from "../logs/mask.ts";
import {
  holdsText,
  type LogEntry,
  type LogPage,
  type LogQuery,
  type LogStore,
  newestFirst,
  reaches,
} from "../logs/store.ts";
import { type Named, type ReadContext, sourceFields } from "../source.ts";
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

/** An entry as it was written. */
type Scanned = LogEntry & { isNearKey: boolean };

const shortened = (entry: LogEntry): LogEntry => ({ ...entry, text: clip(entry.text, LONGEST_ENTRY) });

export const logFileStore = (source: Source): LogStore => ({
  id: source.id,
  service: source.service,
  read: (query, context) => readFiles(source, query, context),
});

async function readFiles(source: Source, query: LogQuery, { signal, redact }: ReadContext): Promise<LogPage> {
  const { files, gaps } = await findFiles(source);
  const written = files.filter((file) => file.bytes > 0 && file.modifiedMs >= query.fromMs - MINUTE_MS);
  if (written.length > MOST_FILES) gaps.push(`Only the newest ${MOST_FILES} of ${written.length} files were read.`);
  const mostBytes = Math.floor(Math.min(MOST_BYTES_A_FILE, MOST_BYTES / Math.min(MOST_FILES, written.length)));

  let entries: Scanned[] = [];
  let total = 0;
  let unreadBeforeMs = 0;
  const keepNewest = () => entries.sort(newestFirst).slice(0, query.limit);
  const mask = ({ isNearKey, ...entry }: Scanned) => maskEntry(entry, redact, isNearKey);
  // Masking costs more than searching, so it is spent on the lines that could match.
  const holds = (entry: Scanned, text: string) =>
    holdsText(withoutTerminalCodes(entry.text), text) && holdsText(maskLine(entry.text, redact, entry.isNearKey), text);
  const collect = (entry: Scanned) => {
    if (query.service && entry.service !== query.service) return;
    if (!reaches(entry, query.level) || (query.text && !holds(entry, query.text))) return;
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
  const masked: LogEntry[] = [];
  await eachLine(entries, (entry) => masked.push(shortened(mask(entry))));
  return {
    entries: masked,
    total: unreadBeforeMs ? undefined : total,
    cutAtMs: cutAtMs || undefined,
    gaps,
    query: `${source.paths.join(" ")}${filters === "{}" ? "" : ` ${filters}`}`,
  };
}

/** Visits the file's entries in the period. Returns the time before which some were left unread, or else 0. */
async function scan(file: LogFile, source: Source, query: LogQuery, bytes: number, visit: (entry: Scanned) => void) {
  const { lines, cut } = await sliceOf(file, query, bytes);
  const fileService = basename(file.path).replace(/(?<=.)\..*/, "");
  let entry: Scanned | undefined;
  let keyMs = Number.NEGATIVE_INFINITY;
  let firstMs: number | undefined;
  let visited = false;
  const finish = () => {
    if (!entry || entry.timeMs < query.fromMs || entry.timeMs >= query.toMs) return;
    visited = true;
    visit(entry);
  };
  await eachLine(lines, (line) => {
    const { timeMs, level, message, service = fileService } = parseLine(line, file.modifiedMs);
    if (timeMs !== undefined) {
      finish();
      firstMs ??= timeMs;
      if (showsKey(line)) keyMs = timeMs;
      const isNearKey = Math.abs(timeMs - keyMs) <= KEY_WRITTEN_MS;
      entry = { timeMs, level, message, text: line, service: source.service ?? service, isNearKey };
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
