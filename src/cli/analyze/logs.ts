import { readsAsText } from "../../../core/files/content.ts";
import { UsageError } from "../../../core/util/errors.ts";
import { clip } from "../../../core/util/text.ts";
import { nameOfInput, readLines } from "../../../ops/analysis/input.ts";
import { isError } from "../../../ops/analysis/log-lines/level.ts";
import { WholeLines } from "../../../ops/analysis/log-lines/wrappers.ts";
import { LogMiner, type LogPattern, type Shape } from "../../../ops/analysis/logs/miner.ts";
import { sum } from "../../../ops/analysis/stats.ts";
import type { Flags } from "../flags.ts";

const SHOWN = 40;
const PROBED_LINES = 10;
const WIDTH = 200;

export async function run(flags: Flags, [file = "-"]: string[]): Promise<void> {
  const miner = new LogMiner();
  const shapes: Shape[] = [];
  let total = 0;
  const bare = new WholeLines<number>(({ line }, places) => {
    const shape = miner.add(line);
    if (flags.lines) for (const at of places) shapes[at] = shape;
  });
  for await (const line of readLines(file)) {
    if (total < PROBED_LINES && line.includes("\0") && !readsAsText(line.replace(/^\0+/, "")))
      throw new UsageError(`${nameOfInput(file)} is not text. Give a log as plain or gzipped text.`);
    bare.add(line, total++);
  }
  bare.finish();
  const patterns = miner.patterns();
  const lines = flags.lines ? shapes.map((shape) => miner.idOf(shape)) : undefined;
  if (flags.json)
    return console.log(JSON.stringify({ patterns: patterns.map(({ sinceMark: _, ...pattern }) => pattern), lines }));

  // A rare error matters more than the fortieth most frequent line.
  const grave = patterns.filter(({ level }) => isError(level)).slice(0, SHOWN);
  // Blank lines have a pattern only so that every line has an id.
  const told = lines ? patterns : patterns.filter(({ template }) => template);
  const shown = lines ? told : told.filter((pattern, at) => at < SHOWN || grave.includes(pattern));
  console.log(`Lines: ${sum(told.map(({ count }) => count))}. Patterns: ${told.length}.`);
  if (told.length > 0) console.log(["", "  ID    COUNT  LEVEL  TEMPLATE", ...shown.map(row)].join("\n"));
  if (shown.length < told.length) console.log(`\n${told.length - shown.length} more; --json lists them all.`);
  if (lines) console.log(["", "LINE\tID", ...lines.map((id, at) => `${at + 1}\t${id}`)].join("\n"));
}

function row({ id, count, level, template }: LogPattern): string {
  const text = clip(template.replace(/\p{Cc}/gu, " "), WIDTH) || "(blank)";
  return `${String(id).padStart(4)} ${String(count).padStart(8)}  ${(level ?? "").padEnd(5)}  ${text}`;
}
