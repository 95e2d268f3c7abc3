import { withoutTerminalCodes } from "../../../core/redact/normalise.ts";
import { hasKeyEdge, KEY_MARK } from "../../../core/redact/private-keys.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import { eachLine } from "../../analysis/lines.ts";
import type { Answer } from "../toolkit/survey.ts";
import { completed, isHeadless, type JoinedEntry, joined, type StoredLine } from "./joined.ts";
import { KEY_WRITTEN_MS, maskEntry, maskLine, mayBeOfKey } from "./mask.ts";
import { type LogEntry, type LogPage, type LogQuery, reaches } from "./store.ts";

/** A server's own count of a text would include the masked matches, so they are counted here, up to this many. */
const MOST_COUNTED = 1000;
/** How many it reads at a time once masked matches have used up the first reading. */
const READ_ON_BY = 5000;

/** What a server finds by the lines as they were written, secrets included. */
export interface Candidates extends Answer {
  /** Newest first. There may be more than were asked for. */
  lines: StoredLine[];
  /** It has older ones too. */
  cut: boolean;
  /** It cannot tell a line's level, so it gave those that may have it. */
  guessedLevel: boolean;
  /** It could ask only for the lines that name the level in a word. */
  mayHaveMissed?: boolean;
  count(): Promise<number | undefined>;
}

export interface LogServer {
  find(query: LogQuery): Promise<Candidates>;
  /** Whether its search for `text` would find this line. */
  matches(line: string, text: string): boolean;
}

interface Batch extends Candidates {
  entries: JoinedEntry[];
}

async function entriesFor(server: LogServer, query: LogQuery, redact: Redactor["redact"]): Promise<Batch> {
  const found = await server.find(query);
  const parts = await joined(found.lines);
  const { text, level, fromMs, toMs } = query;
  if (!text && !level) return { ...found, entries: parts };
  // To read more for a match within a secret would confirm a guess at it.
  const isShown = (entry: LogEntry) => !text || server.matches(maskLine(entry.text, redact, false), text);
  const wholes = await completed(parts, isShown, async (moment) => (await server.find(moment)).lines);
  return { ...found, entries: wholes.filter(({ timeMs }) => timeMs >= fromMs && timeMs < toMs) };
}

/** Masks a server's lines, and gives the answer that it would have given had it held them masked. */
export async function readServed(server: LogServer, query: LogQuery, redact: Redactor["redact"]): Promise<LogPage> {
  const { text, level, limit, uncounted } = query;
  const most = text ? Math.max(limit, MOST_COUNTED) : limit;
  const found = await entriesFor(server, { ...query, limit: most }, redact);
  const gaps = [...found.gaps];
  const visible: LogEntry[] = [];
  let [batch, toMs] = [found, query.toMs];
  // To stop among masked matches would hide older lines, and to say so would confirm a guess at a secret.
  for (;;) {
    const shown = await visibleIn(server, query, batch, redact);
    const oldestMs = batch.lines.at(-1)?.timeMs ?? toMs;
    const readsOn = text && batch.cut && visible.length + shown.length < most && oldestMs + 1 < toMs;
    // The oldest millisecond may be incomplete, so the next reading begins with it.
    visible.push(...shown.filter(({ timeMs }) => !readsOn || timeMs > oldestMs));
    if (!readsOn) break;
    toMs = oldestMs + 1;
    batch = await entriesFor(server, { ...query, toMs, limit: READ_ON_BY }, redact);
    gaps.push(...batch.gaps);
  }
  const cut = batch.cut || (text !== undefined && visible.length >= most);
  const read = text ? visible.slice(0, most) : visible;
  const matches = read.filter((entry) => reaches(entry, level));
  const entries = matches.slice(0, limit);
  const cutAtMs = matches.length > entries.length ? entries.at(-1)?.timeMs : cut ? read.at(-1)?.timeMs : undefined;
  const page = { entries, cutAtMs, gaps, query: found.query };
  const isUnsure = found.mayHaveMissed || (text && level && read.some((entry) => !entry.level && isHeadless(entry)));
  if (!cut && !isUnsure) return { ...page, total: matches.length };
  // The server would count each line of a stack trace.
  if (text || found.entries.length !== found.lines.length) return { ...page, atLeast: matches.length };
  return { ...page, total: found.guessedLevel || uncounted ? undefined : await found.count() };
}

/** The masked entries that still hold the text. */
async function visibleIn(server: LogServer, query: LogQuery, found: Batch, redact: Redactor["redact"]) {
  const isNearKey = await keysAround(server, query, found);
  const visible: LogEntry[] = [];
  await eachLine(found.entries, ({ lines, ...written }) => {
    const entry = maskEntry(written, redact, isNearKey(written));
    const isIntact = () => lines.length === 1 && entry.text === withoutTerminalCodes(lines[0]?.text ?? "");
    if (!query.text || isIntact() || server.matches(entry.text, query.text)) visible.push(entry);
  });
  return visible;
}

/** A filter or a period may keep a key's first and last line out of the result, so the server is asked for them. */
async function keysAround(server: LogServer, { service }: LogQuery, { entries }: Batch) {
  const doubtful = entries.filter(mayBeOfKey);
  const [newest, oldest] = [doubtful[0], doubtful.at(-1)];
  if (!newest || !oldest) return () => false;
  const period = { fromMs: oldest.timeMs - KEY_WRITTEN_MS, toMs: newest.timeMs + KEY_WRITTEN_MS };
  const edges = await server.find({ ...period, service, text: KEY_MARK, limit: MOST_COUNTED }).catch(() => undefined);
  if (!edges || edges.cut) return mayBeOfKey;
  const keys = (await joined(edges.lines)).filter(({ text }) => hasKeyEdge(text));
  const stretchOf = ({ service, timeMs }: LogEntry, step = 0) =>
    `${Math.floor(timeMs / KEY_WRITTEN_MS) + step} ${service}`;
  const stretches = new Set(keys.flatMap((key) => [-1, 0, 1].map((step) => stretchOf(key, step))));
  return (entry: LogEntry) => stretches.has(stretchOf(entry));
}
