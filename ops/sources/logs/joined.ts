import { distinctBy } from "../../../core/util/collections.ts";
import { eachLine } from "../../analysis/lines.ts";
import { ENTRY_WRITTEN_MS, EntryReader, isOfTrace, type Written } from "../../analysis/log-lines/entries.ts";
import { unwrap } from "../../analysis/log-lines/wrappers.ts";
import { type LogEntry, type LogQuery, newestFirst } from "./store.ts";

/** What a server holds as one: often a single line of a stack trace, and still as its runtime wrapped it. */
export interface StoredLine extends Written {
  /** The same in every reading. */
  id: string;
  timeMs: number;
  stream: string;
  origin: Omit<LogEntry, "timeMs" | "level" | "text" | "message">;
  /** The service as a query names it. */
  asked?: string;
  /** What the server made of the text, for a line that states no level. */
  guessedLevel?: LogEntry["level"];
}

export interface JoinedEntry extends LogEntry {
  lines: StoredLine[];
}

/** Both newest first. */
export async function joined(lines: StoredLine[]): Promise<JoinedEntry[]> {
  const entries: JoinedEntry[] = [];
  const reader = new EntryReader<StoredLine>({ nowMs: 0 }, ({ level, text, message, lines: own }) => {
    const [first] = own;
    if (!first) return;
    entries.push({
      ...first.origin,
      timeMs: first.timeMs,
      level: level ?? first.guessedLevel,
      text,
      message,
      lines: own,
    });
  });
  await eachLine(lines.toReversed(), (line) => reader.add(line));
  reader.finish();
  return entries.reverse().sort(newestFirst);
}

const MOST_COMPLETED = 8;
const LINES_AROUND = 2000;

/** A server's filter kept the entry's first line from us. */
export const isHeadless = ({ text }: LogEntry): boolean => isOfTrace(unwrap(text.split("\n", 1)[0] ?? "").line);

const mayLackLines = ({ lines }: JoinedEntry) => lines.length > 1 || lines.some(({ text }) => unwrap(text).isPartial);

/** A filter picks lines out of their entries, so the moments around the newest such are read again without it. */
export async function completed(
  entries: JoinedEntry[],
  isShown: (entry: LogEntry) => boolean,
  find: (query: LogQuery) => Promise<StoredLine[]>,
) {
  const moments: LogQuery[] = [];
  for (const entry of [...entries.filter(isHeadless), ...entries.filter(mayLackLines)]) {
    if (moments.length === MOST_COMPLETED) break;
    const { timeMs, lines } = entry;
    const service = lines[0]?.asked;
    const isRead = (moment: LogQuery) =>
      moment.service === service && Math.abs(moment.toMs - ENTRY_WRITTEN_MS - timeMs) < ENTRY_WRITTEN_MS / 2;
    const period = { fromMs: timeMs - ENTRY_WRITTEN_MS, toMs: timeMs + ENTRY_WRITTEN_MS };
    if (!moments.some(isRead) && isShown(entry)) moments.push({ ...period, service, limit: LINES_AROUND });
  }
  const wholes = await Promise.all(moments.map(async (moment) => joined(await find(moment))));
  const wholeByLine = new Map<string, JoinedEntry>();
  // Where a moment's edge cut an entry, another moment has more of it.
  for (const whole of wholes.flat().sort((a, b) => a.lines.length - b.lines.length))
    for (const { id } of whole.lines) wholeByLine.set(id, whole);
  const parts = entries.flatMap((entry) => {
    const known = entry.lines.flatMap(({ id }) => wholeByLine.get(id) ?? []);
    return known.length === entry.lines.length ? known : [entry];
  });
  return distinctBy(parts, ({ lines }) => lines[0]?.id).sort(newestFirst);
}
