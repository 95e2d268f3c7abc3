// Times findings for a generated system on a real Prometheus. docs/benchmarks.md has the method.
import { parseArgs } from "node:util";
import { z } from "zod";
import { claimOf } from "../../test/lab/grade.ts";
import type { WebhookBody } from "../../test/support/webhook-receiver.ts";
import { seconds } from "../measure.ts";
import { slowestPageDuring } from "../pages.ts";
import { Servers } from "../servers.ts";
import { startProduct } from "./product.ts";
import { startSystem } from "./prometheus.ts";
import { FAULTS } from "./story.ts";
import { SIZES } from "./system.ts";

const LATER_ALERTS = 3;
const AT_ONCE = 3;
const PAGE_WITHIN_MS = 1000;
const findingsWithinMs = (size: number) => (size <= 50 ? 2000 : 8000);

const text = { type: "string" } as const;
const flags = z
  .object({
    services: z
      .string()
      .transform((list) => list.split(",").map(Number))
      .pipe(z.array(z.int().min(SIZES.least).max(SIZES.most)))
      .default([50, 500]),
    seed: z.coerce.number().int().min(0).default(2026),
    product: z.string().default("."),
  })
  .safeParse(parseArgs({ options: { services: text, seed: text, product: text } }).values);
if (!flags.success) {
  console.error(z.prettifyError(flags.error));
  console.error("Usage: npm run bench:diagnosis -- [--services N,...] [--seed N] [--product DIR]");
  process.exit(2);
}
const { services, seed, product } = flags.data;

function report(measure: string, result: string, target: string, isMet: boolean) {
  console.log(`| ${measure} | ${result} | ${target} | ${isMet ? "met" : "missed"} |`);
  if (!isMet) process.exitCode = 1;
}

async function measure(servers: Servers, size: number) {
  const system = await startSystem(servers, size, seed);
  const { front, culprit, fault, unrelated, busy, chronic } = system.story;
  console.log(`\n${size} services, ${await system.countOf('{__name__!=""}')} series, seed ${seed}.`);
  console.log(`${culprit.name} is ${fault} (${FAULTS[fault]}), ${culprit.layer} calls below ${front.name}.`);
  console.log(`Decoys: ${unrelated.name} fails elsewhere, ${busy.name} is busy, ${chronic.name} was never well.`);
  console.log("\n| Measure | Result | Target | |\n|---|---|---|---|");
  const { investigate, pageUnrelated } = await startProduct(servers, system, product);

  const misses: WebhookBody[] = [];
  for (let turn = 0; turn <= LATER_ALERTS; turn++) {
    const { ms, findings } = await investigate();
    const [claim, limitMs] = [claimOf(findings), findingsWithinMs(size)];
    const isRight = claim.culprit === culprit.name;
    if (!isRight) misses.push(findings);
    report(
      turn === 0 ? "Findings, first alert after start" : `Findings, later alert ${turn}`,
      `${seconds(ms)}, ${isRight ? "right" : "WRONG"}: ${claim.culprit}, ${claim.kind}, ${claim.confidence}`,
      `right within ${seconds(limitMs)}`,
      isRight && ms <= limitMs,
    );
  }

  for (const expr of [system.rule.expr, system.careless.large, system.careless.huge]) {
    const series = await system.countOf(expr);
    const all = Promise.all(Array.from({ length: AT_ONCE }, () => investigate(expr)));
    const pageMs = await slowestPageDuring(all, pageUnrelated);
    report(
      `Slowest page beside ${AT_ONCE} investigations, of a rule with ${series} series`,
      `${seconds(pageMs)} (last findings after ${seconds(Math.max(...(await all).map(({ ms }) => ms)))})`,
      `under ${seconds(PAGE_WITHIN_MS)}`,
      pageMs < PAGE_WITHIN_MS,
    );
  }
  if (misses[0]) console.log(`\nThe first wrong findings:\n${misses[0].text.replace(/^/gm, "    ")}`);
  if (Date.now() > system.lastMs) throw new Error("The run outlasted its samples, so the last figures do not count.");
}

for (const size of services) {
  const servers = new Servers();
  await measure(servers, size).finally(() => servers.stop());
}
