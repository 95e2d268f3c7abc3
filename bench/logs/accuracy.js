// Scores log grouping. Build first, then: node bench/logs/accuracy.js [FOLDER]
// A folder holds NAME.log and NAME.truth.txt, with the id of each line's statement. Both may be gzipped.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readLines } from "../../dist/ops/analysis/input.js";
import { groupBy } from "../../dist/ops/analysis/logs/merge.js";
import { LogMiner } from "../../dist/ops/analysis/logs/miner.js";

const folder = process.argv[2] ?? fileURLToPath(new URL("samples", import.meta.url));

async function linesOf(name) {
  const lines = [];
  for await (const line of readLines(join(folder, name))) lines.push(line);
  return lines;
}

/** The share of lines whose pattern holds all the lines of their statement, and no others. */
function accuracyOf(lines, truth) {
  const miner = new LogMiner();
  const labelled = lines.map((line, at) => ({ shape: miner.add(line), statement: truth[at] }));
  miner.patterns();
  const sizes = new Map(groupBy(truth, (id) => id).map((same) => [same[0], same.length]));
  const right = groupBy(labelled, ({ shape }) => miner.idOf(shape)).filter((group) =>
    group.every(({ statement }) => statement === group[0].statement && sizes.get(statement) === group.length),
  );
  return right.flat().length / lines.length;
}

const scores = [];
for (const log of readdirSync(folder).filter((name) => /\.log(\.gz)?$/.test(name))) {
  const [lines, truth] = await Promise.all([log, log.replace(/\.log(?=(\.gz)?$)/, ".truth.txt")].map(linesOf));
  if (lines.length !== truth.length) throw new Error(`${log} has ${lines.length} lines but ${truth.length} labels.`);
  scores.push(accuracyOf(lines, truth));
  console.log(scores.at(-1).toFixed(3), log);
}
console.log((scores.reduce((total, score) => total + score, 0) / scores.length).toFixed(3), "mean");
