import { clip } from "../../../core/text.ts";
import { readLines } from "../../../ops/analysis/input.ts";
import { LogMiner, type LogPattern, type Shape } from "../../../ops/analysis/logs/miner.ts";
import type { Flags } from "../cli.ts";

const SHOWN = 40;
const WIDTH = 200;

export async function run(flags: Flags, [file = "-"]: string[]): Promise<void> {
  const miner = new LogMiner();
  const shapes: Shape[] = [];
  let total = 0;
  for await (const line of readLines(file)) {
    const shape = miner.add(line);
    if (flags.lines) shapes.push(shape);
    total++;
  }
  const patterns = miner.patterns();
  const lines = flags.lines ? shapes.map((shape) => miner.idOf(shape)) : undefined;
  if (flags.json)
    return console.log(JSON.stringify({ patterns: patterns.map(({ sinceMark: _, ...pattern }) => pattern), lines }));

  // A rare error matters more than the fortieth most frequent line.
  const grave = patterns.filter(({ level }) => level === "error" || level === "fatal").slice(0, SHOWN);
  const shown = lines ? patterns : patterns.filter((pattern) => pattern.id <= SHOWN || grave.includes(pattern));
  console.log(`Lines: ${total}. Patterns: ${patterns.length}.`);
  if (total > 0) console.log(["", "  ID    COUNT  LEVEL  TEMPLATE", ...shown.map(row)].join("\n"));
  if (shown.length < patterns.length) console.log(`\n${patterns.length - shown.length} more; --json lists them all.`);
  if (lines) console.log(["", "LINE\tID", ...lines.map((id, at) => `${at + 1}\t${id}`)].join("\n"));
}

function row({ id, count, level, template }: LogPattern): string {
  const text = clip(template.replace(/\p{Cc}/gu, " "), WIDTH) || "(blank)";
  return `${String(id).padStart(4)} ${String(count).padStart(8)}  ${(level ?? "").padEnd(5)}  ${text}`;
}
