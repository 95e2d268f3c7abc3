// Breaks a cluster under load, one fault after another. docs/benchmarks.md has the method.
import { createHash, randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { z } from "zod";
import { memoryMb, Servers } from "../servers.ts";
import { percentile } from "../speed/load.ts";
import { FAULTS } from "./faults.ts";
import { type Fleet, startFleet } from "./fleet.ts";
import { Traffic } from "./traffic.ts";
import { type Finding, verify } from "./verify.ts";

const RESUME_WITHIN_MS = 20_000;
const PATIENCE_MS = 90_000;
const MOST_GROWTH = 1.1;
const DISK_MB_PER_MESSAGE = 0.03;

const count = z.coerce.number().positive();
const flagsSchema = z.object({
  seed: z.coerce.number().int().default(randomInt(10_000)),
  messages: count.default(10_000),
  rate: count.default(25),
  soak: count.optional(),
});
const options = Object.fromEntries(Object.keys(flagsSchema.shape).map((name) => [name, { type: "string" as const }]));
const { data: flags, error } = flagsSchema.safeParse(parseArgs({ options }).values);
if (!flags) {
  console.error(z.prettifyError(error));
  process.exit(2);
}

let draws = 0;
const draw = (below: number) => createHash("sha256").update(`${flags.seed}/${draws++}`).digest().readUInt32BE() % below;
const oneOf = <T>(items: T[]) => items[draw(items.length)] as T;

function complain(problem: string): void {
  console.log(`✗ ${problem}`);
  process.exitCode = 1;
}

async function until(isDone: () => boolean | Promise<boolean>, everyMs: number): Promise<number> {
  const start = performance.now();
  while (!(await isDone()) && performance.now() - start < PATIENCE_MS) await sleep(everyMs);
  return performance.now() - start;
}

/** Every fault comes once, in an order set by the seed, before any comes again. */
async function breakThings(fleet: Fleet, traffic: Traffic, isOver: () => boolean): Promise<void> {
  const waiting: [string, (typeof FAULTS)[string]][] = [];
  await sleep(3000);
  while (!isOver()) {
    if (waiting.length === 0) waiting.push(...Object.entries(FAULTS));
    for (const [name, fault] of waiting.splice(draw(waiting.length), 1)) {
      const aftermath = await fault({ fleet, traffic, oneOf, complain });
      // A second's new messages count too, since a fault may leave none behind.
      await sleep(1000);
      const owed = [...traffic.unanswered];
      const ms = 1000 + (await until(() => owed.every((id) => !traffic.unanswered.has(id)), 100));
      console.log(`${name}: caught up after ${(ms / 1000).toFixed(1)} s`);
      if (ms > RESUME_WITHIN_MS) complain(`That is over ${RESUME_WITHIN_MS / 1000} s.`);
      await aftermath?.mended;
    }
  }
}

/** The first third is warm-up. The last is compared with the second. */
async function watchMemory({ members }: Fleet, isOver: () => boolean): Promise<void> {
  const samples = members.map((): number[] => []);
  for (; !isOver(); await sleep(1000))
    members.forEach(({ pid }, at) => void samples[at]?.push(memoryMb(pid(), "VmRSS")));
  for (const [at, all] of samples.entries()) {
    const third = (n: number) => percentile(all.slice((n * all.length) / 3, ((n + 1) * all.length) / 3), 0.5);
    console.log(`${members[at]?.name}: ${[0, 1, 2].map((n) => third(n).toFixed(0)).join(", ")} MB`);
    if (third(2) > MOST_GROWTH * third(1)) complain("Its memory is still growing.");
  }
}

const servers = new Servers();
try {
  console.log(`Seed ${flags.seed}`);
  const messages = flags.soak ? flags.soak * 60 * flags.rate : flags.messages;
  const fleet = await startFleet(servers, Math.ceil(128 + messages * DISK_MB_PER_MESSAGE));
  const traffic = new Traffic(fleet);
  // The stand-ins keep every request for tests to read, which would not fit in memory here.
  setInterval(() => fleet.model.requests.splice(0), 1000).unref();
  let isOver = false;
  const alongside = flags.soak ? watchMemory(fleet, () => isOver) : breakThings(fleet, traffic, () => isOver);
  await traffic.run(messages, flags.rate);
  isOver = true;
  await alongside;

  let findings: Finding[] = [];
  await until(async () => {
    findings = await verify(fleet, traffic);
    return findings.every(({ problems }) => problems.length === 0);
  }, 2000);
  for (const { counted, problems } of findings) {
    console.log(`${problems.length === 0 ? "✓" : "✗"} ${counted}`);
    for (const problem of problems.slice(0, 10)) complain(problem);
  }
} finally {
  await servers.stop();
}
