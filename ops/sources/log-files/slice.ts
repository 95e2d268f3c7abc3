import { type FileHandle, open } from "node:fs/promises";
import { MINUTE_MS } from "../../../core/clock.ts";
import { afterBreak, decodeBlocks, HEAD_BYTES, isWide } from "../../analysis/blocks.ts";
import { readLines } from "../../analysis/input.ts";
import type { Lines } from "../../analysis/lines.ts";
import { parseLine } from "../logs/line.ts";
import type { Period } from "../logs/survey.ts";
import type { LogFile } from "./find.ts";

const PROBE_BYTES = 64 * 1024;
/** Threads write their lines slightly out of order. */
const DISORDER_MS = MINUTE_MS;
/** Gzip cannot be entered in the middle, so it is allowed this many times the bytes. */
const GZIP_ALLOWANCE = 4;

export interface Slice {
  lines: Lines;
  /** Whether the start of the period was left out. */
  cut: boolean;
}

/** The lines in and around a period, found by bisection. Of more than `mostBytes`, the last are given. */
export async function sliceOf(file: LogFile, { fromMs, toMs }: Period, mostBytes: number): Promise<Slice> {
  if (file.path.endsWith(".gz")) return { lines: unzipped(file.path, mostBytes * GZIP_ALLOWANCE), cut: false };
  const handle = await open(file.path);
  try {
    const linesBetween = await readerOf(handle);
    const [first] = await bracket(linesBetween, file, fromMs - DISORDER_MS);
    const [, last] = await bracket(linesBetween, file, toMs + DISORDER_MS);
    const cut = last - first > mostBytes;
    // In a busy log, the margin alone could use up the allowance.
    const end = cut ? (await bracket(linesBetween, file, toMs))[1] : last;
    const start = Math.max(first, end - mostBytes);
    return { lines: await linesBetween(start, end), cut: start > first };
  } finally {
    await handle.close();
  }
}

/** Two offsets between which the file's stamps pass `timeMs`. They are far apart where it has no stamps. */
async function bracket(linesBetween: LinesBetween, file: LogFile, timeMs: number): Promise<[number, number]> {
  let [low, high] = [0, file.bytes];
  while (high - low > PROBE_BYTES) {
    const middle = Math.floor((low + high) / 2);
    const stampMs = firstStamp(await linesBetween(middle, middle + PROBE_BYTES), file.modifiedMs);
    if (stampMs === undefined) break;
    if (stampMs < timeMs) low = middle;
    else high = middle;
  }
  return [low, Math.min(file.bytes, high + PROBE_BYTES)];
}

function firstStamp(lines: string[], nowMs: number): number | undefined {
  for (const line of lines) {
    const { timeMs } = parseLine(line, nowMs);
    if (timeMs !== undefined) return timeMs;
  }
}

type LinesBetween = (start: number, end: number) => Promise<string[]>;

async function readerOf(handle: FileHandle): Promise<LinesBetween> {
  async function bytesBetween(start: number, end: number): Promise<Buffer> {
    const { buffer, bytesRead } = await handle.read({
      buffer: Buffer.alloc(Math.max(0, end - start)),
      position: start,
    });
    return buffer.subarray(0, bytesRead);
  }
  const wide = isWide(await bytesBetween(0, HEAD_BYTES));
  return async (start, end) => {
    const bytes = await bytesBetween(start - (start % 2), end);
    let text = "";
    const firstLine = start > 1 ? afterBreak(bytes.indexOf("\n"), wide) : 0;
    for await (const block of decodeBlocks([bytes.subarray(firstLine)], wide)) text += block;
    return text.split(/\r?\n/);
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
