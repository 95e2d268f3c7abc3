import { z } from "zod";
import { text, timeZone } from "../../../../core/config/fields.ts";
import { withoutTerminalCodes } from "../../../../core/redact/normalise.ts";
import { MINUTE_MS } from "../../../../core/util/clock.ts";
import { describeError } from "../../../../core/util/errors.ts";
import { clip } from "../../../../core/util/text.ts";
import { eachLine } from "../../../analysis/lines.ts";
import { type Named, type ReadContext, sourceFields } from "../../../clients/settings.ts";
import { maskEntry, maskLine } from "../mask.ts";
import {
  holdsText,
  type LogEntry,
  type LogPage,
  type LogQuery,
  type LogStore,
  newestFirst,
  reaches,
} from "../store.ts";
import { findFiles, pathsField } from "./find.ts";
import { type Scanned, scan } from "./scan.ts";

const MOST_FILES = 64;
const MOST_BYTES_A_FILE = 8 * 2 ** 20;
const MOST_BYTES = 32 * 2 ** 20;
const LONGEST_ENTRY = 16_000;

export const logFilesSchema = z.strictObject({
  type: z.literal("log_files"),
  paths: pathsField,
  service: text.optional().describe("Whose lines these are. Default: a JSON line's service, or else the file's name"),
  time_zone: timeZone
    .optional()
    .describe("Of the times that state no zone, or an ambiguous one such as CST. Default: the worker's"),
  ...sourceFields,
});

type Source = Named<z.output<typeof logFilesSchema>>;

const shortened = (entry: LogEntry): LogEntry => ({ ...entry, text: clip(entry.text, LONGEST_ENTRY) });

export const logFileStore = (source: Source): LogStore => ({
  id: source.id,
  service: source.service,
  read: (query, context) => readFiles(source, query, context),
});

async function readFiles(source: Source, query: LogQuery, { signal, redact }: ReadContext): Promise<LogPage> {
  const { files, gaps } = await findFiles(source, query.fromMs);
  const written = files.filter((file) => file.bytes > 0 && file.modifiedMs >= query.fromMs - MINUTE_MS);
  if (written.length > MOST_FILES) gaps.push(`Only the newest ${MOST_FILES} of ${written.length} files were read.`);
  const mostBytes = Math.floor(Math.min(MOST_BYTES_A_FILE, MOST_BYTES / Math.min(MOST_FILES, written.length)));

  let entries: Scanned[] = [];
  let total = 0;
  let unreadBeforeMs = 0;
  let withoutLevels = 0;
  const keepNewest = () => entries.sort(newestFirst).slice(0, query.limit);
  const mask = ({ isNearKey, ...entry }: Scanned) => maskEntry(entry, redact, isNearKey);
  // Masking costs more than searching, so it is spent on the lines that could match.
  const holds = (entry: Scanned, text: string) =>
    holdsText(withoutTerminalCodes(entry.text), text) && holdsText(maskLine(entry.text, redact, entry.isNearKey), text);
  const matches = (entry: Scanned) =>
    (!query.service || entry.service === query.service) &&
    reaches(entry, query.level) &&
    (!query.text || holds(entry, query.text));
  const found = (entry: Scanned) => {
    total++;
    if (entries.push(entry) > 2 * query.limit) entries = keepNewest();
  };
  for (const file of written.slice(0, MOST_FILES)) {
    signal.throwIfAborted();
    try {
      const scanned = await scan(file, { source, query, mostBytes, matches, found });
      unreadBeforeMs = Math.max(unreadBeforeMs, scanned.unreadBeforeMs);
      withoutLevels += scanned.withoutLevels;
      gaps.push(...scanned.gaps);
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
    withoutLevels: query.level && withoutLevels,
    cutAtMs: cutAtMs || undefined,
    gaps,
    query: `${source.paths.join(" ")}${filters === "{}" ? "" : ` ${filters}`}`,
  };
}
