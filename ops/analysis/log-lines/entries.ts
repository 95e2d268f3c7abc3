import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import type { Level } from "./level.ts";
import { type ParsedLine, parseLine } from "./line.ts";
import { type Calendar, type Stamp, stampOfField } from "./stamps.ts";
import { type Unwrapped, unwrap, WholeLines } from "./wrappers.ts";

/** A line, and what its store knows about it. */
export interface Written {
  text: string;
  timeMs?: number;
  stream?: string;
  level?: Level;
}

/** What one statement of a program logged. */
export interface Entry<Line extends Written = Written> extends Omit<ParsedLine, "stamp"> {
  timeMs?: number;
  doubt?: Stamp["doubt"];
  isRepeated?: Stamp["isRepeated"];
  /** Unwrapped, with its stack trace. */
  text: string;
  lines: Line[];
}

/** The lines of one entry are printed at once, so a later one is not among them. */
export const ENTRY_WRITTEN_MS = 2 * SECOND_MS;
const LONGEST_ENTRY = 256_000;
/** How many entries of other streams may come between two lines of one. */
const MOST_WAITING = 500;

const IN_TRACE = new RegExp(
  [
    "^(?:$|\\s(?!INFO|WARN))",
    "^(?:Caused by|Suppressed): |^\\.\\.\\. \\d+ ",
    "^(?:During handling of the above|The above exception was) ",
    "^(?:goroutine \\d+ |created by |\\[signal |[\\w/-]+\\.[\\w./[\\]-]*\\(.*\\)$)",
    "^(?:Stack trace:|#\\d+ [/[{]|stack backtrace:|--- End of |}$)",
  ].join("|"),
);
const BEGINS_TRACE = /^(?:[\w.$]*(?:Exception|Error|Throwable)(?: \[\w+\])?(?::|$)|Traceback \(most recent)/;
const ENDS_TRACE = /^\s+(?:at |\.\.\. \d+ )|^[\w.$]*(?:Exception|Error)\b/;
/** What runtimes print as a program dies: Java, .NET, Go, Rust, C++, HotSpot itself and Ruby. */
const CRASH =
  /^(?:Exception in thread |Unhandled [Ee]xception|panic: |fatal error: |thread '.*' panicked |terminate called |# A fatal error has been |\S+:\d+:in .*\([\w:]+Error\)$)/;
const THROWN = /(?:Exception|[a-z]Error|^Error)(?: \[\w+\])?(?::|$)|^Traceback \(most recent|^http: panic serving /;
/** Nobody logs these as information, so after such a line they are a crash's: of Python, Node.js or the JVM. */
const NEVER_CALM = /^(?:Traceback \(|(?:java\.lang\.)?\w*Error(?: \[\w+\])?(?::|$))/;
/** .NET's console logger names only the class on its first line. */
const ONLY_CATEGORY = /\b(?:trce|dbug|info|warn|fail|crit): \S+\[\d+\]$/;

/** Whether an entry that begins so has lost its first lines. */
export const isOfTrace = (line: string): boolean => line !== "" && (IN_TRACE.test(line) || BEGINS_TRACE.test(line));

interface Open<Line extends Written> {
  entry: Entry<Line>;
  stream: string;
  /** Set where its program dates what it logs, so a line without a date is more of the same. */
  stamp?: Stamp;
  lastLine: string;
}

/** Turns lines, in the order of their writing, into entries. A wrapped log gives the same ones as the bare log. */
export class EntryReader<Line extends Written = Written> {
  readonly #calendar: Calendar;
  readonly #emit: (entry: Entry<Line>) => void;
  readonly #lines = new WholeLines<Line>((whole, pieces) => this.#take(whole, pieces));
  readonly #latest = new Map<string, Open<Line>>();
  readonly #waiting: Open<Line>[] = [];

  constructor(calendar: Calendar, emit: (entry: Entry<Line>) => void) {
    this.#calendar = calendar;
    this.#emit = emit;
  }

  add(line: Line): void {
    this.#lines.add(line.text, line, line.stream);
  }

  finish(): void {
    this.#lines.finish();
    this.#release(this.#waiting.length);
  }

  #take(whole: Unwrapped, pieces: Line[]): void {
    const { line, stream, sender = "" } = whole;
    const { timeMs: storedMs, level: storedLevel } = pieces[0] ?? {};
    const calendar = storedMs === undefined ? this.#calendar : { nowMs: storedMs };
    const { stamp: found, level: stated, message, service } = parseLine(line, calendar);
    const open = this.#latest.get(stream);
    const own = found && !stated && isQuoted(found, open?.stamp, calendar) ? undefined : found;
    const stamp = stampOf(own, stampOfField(whole.time, calendar));
    const timeMs = storedMs ?? stamp?.timeMs;
    const level = storedLevel ?? stated ?? whole.level;
    const thrown = CRASH.test(line) || THROWN.test(message) ? "error" : undefined;
    if (open && !own && continues(open, line, timeMs, level, storedLevel !== undefined)) {
      // java.util.logging has the level and the message on its second line.
      if (stated && !open.entry.level && /^[\w.$]+ [\w$<>]+$/.test(open.entry.message)) open.entry.message = message;
      else if (ONLY_CATEGORY.test(open.lastLine)) open.entry.message += ` ${message.trim()}`;
      if (line) open.entry.text += `\n${line}`;
      open.entry.lines.push(...pieces);
      open.entry.level ??= thrown ?? (IN_TRACE.test(line) ? undefined : level);
      open.lastLine = line;
    } else if (line) {
      const text = sender + line;
      const { doubt, isRepeated = false } = stamp ?? {};
      const entry = { timeMs, doubt, isRepeated, level: level ?? thrown, service, message, text, lines: pieces };
      const opened = { entry, stream, stamp: own, lastLine: line };
      this.#latest.set(stream, opened);
      if (this.#waiting.push(opened) >= 2 * MOST_WAITING) this.#release(MOST_WAITING);
    }
  }

  #release(count: number): void {
    for (const open of this.#waiting.splice(0, count)) {
      if (this.#latest.get(open.stream) === open) this.#latest.delete(open.stream);
      this.#emit(open.entry);
    }
  }
}

/** A statement or a row that an entry prints has times too, which stand elsewhere and do not follow the log's. */
function isQuoted(stamp: Stamp, above: Stamp | undefined, { nowMs }: Calendar): boolean {
  if (stamp.isLeading || !above?.isLeading) return false;
  return stamp.timeMs < above.timeMs - MINUTE_MS || stamp.timeMs > nowMs + MINUTE_MS;
}

function continues(open: Open<Written>, line: string, timeMs: number | undefined, level?: Level, isRecord = false) {
  const { entry, stamp, lastLine } = open;
  const isStamped = stamp !== undefined;
  const isLate = timeMs !== undefined && timeMs - (entry.timeMs ?? timeMs) > ENTRY_WRITTEN_MS;
  if (isLate || entry.text.length > LONGEST_ENTRY || CRASH.test(line)) return false;
  if (IN_TRACE.test(line)) return true;
  // A store that knows the line's level took it for a whole record.
  if (isRecord) return false;
  const isCalm = entry.level === "info" || entry.level === "debug";
  if (isCalm && NEVER_CALM.test(line)) return false;
  if (BEGINS_TRACE.test(line)) return isStamped || !(isCalm || ENDS_TRACE.test(lastLine));
  if (level && entry.level) return false;
  return isStamped || (timeMs === undefined && entry.timeMs !== undefined);
}

const ZONE_STEP_MS = 15 * MINUTE_MS;

/** A program's time is the finer, and its runtime's tells the zone. Where they differ otherwise, the runtime is right. */
function stampOf(own?: Stamp, outer?: Stamp): Stamp | undefined {
  if (!own || !outer) return own ?? outer;
  const driftMs = outer.timeMs - own.timeMs;
  const shiftMs = Math.round(driftMs / ZONE_STEP_MS) * ZONE_STEP_MS;
  if (Math.abs(driftMs - shiftMs) > MINUTE_MS || Math.abs(shiftMs) > DAY_MS) return outer;
  return own.statesZone && !outer.statesZone ? own : { ...outer, timeMs: own.timeMs + shiftMs };
}

export function stampOfLine(written: string, calendar: Calendar): Stamp | undefined {
  const { line, time } = unwrap(written);
  return stampOf(parseLine(line, calendar).stamp, stampOfField(time, calendar));
}
