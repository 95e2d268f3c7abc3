import { offThread } from "../threads.ts";
import { LogMiner, type LogPattern } from "./miner.ts";

/** Fewer lines than this are grouped in less time than a thread takes to start. */
const WORTH_A_THREAD = 300;

/** @offThread */
export function minePatterns(lines: string[]): LogPattern[] {
  const miner = new LogMiner();
  for (const line of lines) miner.add(line);
  return miner.patterns();
}

const mineOffThread = offThread(import.meta.url, minePatterns);

/** The most frequent first. Thousands of unlike lines take long enough to hold up a page. */
export const patternsAmong = async (lines: string[]): Promise<LogPattern[]> =>
  lines.length < WORTH_A_THREAD ? minePatterns(lines) : mineOffThread(lines);
