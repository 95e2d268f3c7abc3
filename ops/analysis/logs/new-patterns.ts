import { eachLine, type Lines } from "../lines.ts";
import { offThread } from "../threads.ts";
import { LogMiner, type LogPattern, OTHER_LINES } from "./miner.ts";

export interface PatternChange extends Pick<LogPattern, "template" | "example" | "level"> {
  change: "new" | "more";
  before: number;
  after: number;
}

const MUCH_MORE = 3;
const STANDARD_DEVIATIONS = 3;
const URGENCY = { fatal: 3, error: 2, warn: 1, info: 0, debug: 0 };

/**
 * What appears only in `after`, or at least three times as often there and beyond chance. The gravest level comes
 * first, then the largest rise. `afterPerBefore` is how long the later period is, as a multiple of the earlier one.
 */
export async function newPatterns(before: Lines, after: Lines, afterPerBefore = 1): Promise<PatternChange[]> {
  const miner = new LogMiner();
  await eachLine(before, (line) => miner.add(line));
  miner.mark();
  await eachLine(after, (line) => miner.add(line));

  const changes = miner.patterns().flatMap(({ template, example, level, count, sinceMark }): PatternChange[] => {
    if (template === "" || template === OTHER_LINES) return [];
    const found = { template, example, level, before: count - sinceMark, after: sinceMark };
    if (found.before === 0) return [{ change: "new", ...found }];
    const expected = found.before * afterPerBefore;
    const noise = Math.sqrt(count * afterPerBefore);
    const risen = sinceMark >= MUCH_MORE * expected && sinceMark - expected > STANDARD_DEVIATIONS * noise;
    return risen ? [{ change: "more", ...found }] : [];
  });
  const urgency = (change: PatternChange) => URGENCY[change.level ?? "info"];
  const rise = (change: PatternChange) => change.after / (change.before * afterPerBefore + 1);
  return changes.sort((a, b) => urgency(b) - urgency(a) || rise(b) - rise(a));
}

/**
 * The first `split` messages are the earlier ones.
 * @offThread
 */
export const newPatternsAmong = (sent: { messages: string[]; split: number; afterPerBefore: number }) =>
  newPatterns(sent.messages.slice(0, sent.split), sent.messages.slice(sent.split), sent.afterPerBefore);

export const newPatternsOffThread = offThread(import.meta.url, newPatternsAmong);
