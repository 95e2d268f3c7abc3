import { type FileHandle, open } from "node:fs/promises";
import { HOUR_MS, MINUTE_MS } from "../../../../core/util/clock.ts";
import { afterBreak, decodeBlocks, HEAD_BYTES, isWide } from "../../../analysis/blocks.ts";
import { lineEndingOf, readLines, withoutReturn } from "../../../analysis/input.ts";
import type { Lines } from "../../../analysis/lines.ts";
import { stampOfLine } from "../../../analysis/log-lines/entries.ts";
import type { Calendar, Stamp } from "../../../analysis/log-lines/stamps.ts";
import { orderOf } from "../../../analysis/log-lines/wall-time.ts";
import { maxBy } from "../../../analysis/stats.ts";
import type { Period } from "../../toolkit/survey.ts";
import type { LogFile } from "./find.ts";
import { COMPRESSED } from "./rotation.ts";

const PROBE_BYTES = 64 * 1024;
/** Threads write their lines slightly out of order. */
const DISORDER_MS = MINUTE_MS;
/** Gzip cannot be entered in the middle, so it is allowed this many times the bytes. */
const GZIP_ALLOWANCE = 4;
/** After this many times that begin no line, that is the log's format. */
const MOST_QUOTED = 50;

export interface Slice {
  lines: Lines;
  /** Whether the start of the period was left out. */
  cut: boolean;
  calendar: Calendar;
  /** Of the file's last dated line, unless it is compressed. */
  lastStamp?: Stamp;
}

/** The lines in and around a period, found by bisection. Of more than `mostBytes`, the last are given. */
export async function sliceOf(file: LogFile, period: Period, mostBytes: number, zone?: string): Promise<Slice> {
  const calendar: Calendar = { nowMs: file.modifiedMs, zone };
  if (COMPRESSED.test(file.path))
    return { lines: unzipped(file.path, mostBytes * GZIP_ALLOWANCE), cut: false, calendar };
  const handle = await open(file.path);
  try {
    const linesBetween = await readerOf(handle);
    const lastLines = (await linesBetween(Math.max(0, file.bytes - PROBE_BYTES), file.bytes)).reverse();
    // The last line is from when the file was written, which settles what a stamp leaves open.
    const guess = firstStamp(lastLines, calendar);
    calendar.likelyOffset = offsetNearest(guess, file.modifiedMs);
    calendar.dateOrder = orderOf(guess?.text ?? "", file.modifiedMs);
    // The hour that comes twice is read whole, since only the order of its lines tells their times.
    const timeAt = (slackMs: number) => async (at: number) => {
      const stamp = firstStamp(await linesBetween(at, at + PROBE_BYTES), calendar);
      return stamp && stamp.timeMs + (stamp.isRepeated ? slackMs : 0);
    };
    const [latestAt, earliestAt] = [timeAt(2 * HOUR_MS), timeAt(-HOUR_MS)];
    const [first] = await bracket(latestAt, file, period.fromMs - DISORDER_MS);
    const [, last] = await bracket(earliestAt, file, period.toMs + DISORDER_MS);
    const cut = last - first > mostBytes;
    // In a busy log, the margin alone could use up the allowance.
    const end = cut ? (await bracket(earliestAt, file, period.toMs))[1] : last;
    const start = Math.max(first, end - mostBytes);
    const lines = await linesBetween(start, end);
    return { lines, cut: start > first, calendar, lastStamp: firstStamp(lastLines, calendar) };
  } finally {
    await handle.close();
  }
}

/** Of the zones that go by one name, that in which the last line was written when the file was. */
function offsetNearest(last: Stamp | undefined, modifiedMs: number): number | undefined {
  const offsets = last?.doubt?.offsets ?? [];
  const wallMs = (last?.timeMs ?? 0) + (offsets[0] ?? 0) * MINUTE_MS;
  const awayMs = (offset: number) => Math.abs(wallMs - offset * MINUTE_MS - modifiedMs);
  const nearest = maxBy(offsets, (offset) => -awayMs(offset));
  return nearest !== undefined && awayMs(nearest) < 30 * MINUTE_MS ? nearest : undefined;
}

/** Two offsets between which the file's stamps pass `timeMs`. They are far apart where it has no stamps. */
async function bracket(stampAt: (at: number) => Promise<number | undefined>, file: LogFile, timeMs: number) {
  let [low, high] = [0, file.bytes];
  while (high - low > PROBE_BYTES) {
    const middle = Math.floor((low + high) / 2);
    const stampMs = await stampAt(middle);
    if (stampMs === undefined) break;
    if (stampMs < timeMs) low = middle;
    else high = middle;
  }
  return [low, Math.min(file.bytes, high + PROBE_BYTES)] as const;
}

/** One that begins its line is believed before one that a message may be quoting. */
function firstStamp(lines: string[], calendar: Calendar): Stamp | undefined {
  const others: Stamp[] = [];
  for (const line of lines) {
    const stamp = stampOfLine(line, calendar);
    if (stamp?.isLeading) return stamp;
    if (stamp && others.push(stamp) === MOST_QUOTED) break;
  }
  return others[0];
}

async function readerOf(handle: FileHandle): Promise<(start: number, end: number) => Promise<string[]>> {
  async function bytesBetween(position: number, end: number): Promise<Buffer> {
    const { buffer, bytesRead } = await handle.read({ buffer: Buffer.alloc(Math.max(0, end - position)), position });
    return buffer.subarray(0, bytesRead);
  }
  const wide = isWide(await bytesBetween(0, HEAD_BYTES));
  return async (start, end) => {
    const bytes = await bytesBetween(start - (start % 2), end);
    const firstLine = start > 1 ? afterBreak(bytes.indexOf("\n"), wide) : 0;
    let text = "";
    for await (const block of decodeBlocks([bytes.subarray(firstLine)], wide)) text += block;
    return text.split(lineEndingOf(text)).map(withoutReturn);
  };
}

async function* unzipped(path: string, mostBytes: number): AsyncGenerator<string> {
  let bytes = 0;
  for await (const line of readLines(path)) {
    bytes += line.length + 1;
    if (bytes > mostBytes) throw new Error("it is too large to search while compressed. Unpack it");
    yield line;
  }
}
