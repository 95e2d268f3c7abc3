// Measures log pattern mining from file to patterns. Build first, then: node bench/logs/run.js
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readLines } from "../../dist/ops/analysis/input.js";
import { LogMiner } from "../../dist/ops/analysis/logs/miner.js";

const LINES = 1_000_000;
const BATCH = 1000;
const LIMIT_SECONDS = 15;

let seed = 1;
function random(below) {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed % below;
}
const word = () => String.fromCharCode(...Array.from({ length: 7 }, () => 97 + random(26)));
const words = (count) => Array.from({ length: count }, word).join(" ");
const messages = Array.from({ length: 300 }, () => words(3 + random(5)));
const header = (n) => `${new Date(1.77e12 + n).toISOString()} INFO [worker-${random(16)}]`;

const LOGS = {
  "300 messages": (n) => `${header(n)} ${messages[random(300)]} id=${n} from 10.0.0.${random(255)}\n`,
  "a new name in every line": (n) => `${header(n)} ${messages[random(300)]} user=${word()}\n`,
  "every line unique": (n) => `${header(n)} ${words(6 + random(5))}\n`,
  "one line of 200 MB": () => "0123 abcd ".repeat(20),
};

async function measure(file) {
  const miner = new LogMiner();
  for await (const line of readLines(file)) miner.add(line);
  const patterns = miner.patterns().length;
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const cpuSeconds = Math.round((userCPUTime + systemCPUTime) / 1e5) / 10;
  console.log(JSON.stringify({ patterns, cpuSeconds, peakMb: Math.round(maxRSS / 1024) }));
}

function measureInOwnProcess(line) {
  const folder = mkdtempSync(join(tmpdir(), "dutyroom-bench-"));
  const file = join(folder, "input.log");
  try {
    for (let n = 0; n < LINES; n += BATCH)
      appendFileSync(file, Array.from({ length: BATCH }, (_, at) => line(n + at)).join(""));
    return JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), file], { encoding: "utf8" }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[2]) await measure(process.argv[2]);
else {
  const results = Object.entries(LOGS).map(([log, line]) => ({ log, ...measureInOwnProcess(line) }));
  console.table(results);
  if (results.some((result) => result.cpuSeconds > LIMIT_SECONDS)) process.exitCode = 1;
}
