import { z } from "zod";
import { HOUR_MS, MINUTE_MS } from "../../core/util/clock.ts";
import { mean } from "../../ops/analysis/stats.ts";
import { startWritablePrometheus } from "../../test/support/remote-write.ts";
import { call } from "../measure.ts";
import type { Servers } from "../servers.ts";
import { diceOf } from "./dice.ts";
import { BUCKETS, CODES, SCRAPE_SECONDS, seriesOf } from "./series.ts";
import { play, type Story, storyOf } from "./story.ts";
import { type Service, systemOf } from "./system.ts";

const HISTORY_MS = 2 * HOUR_MS;
const FAULT_AGE_MS = 4 * MINUTE_MS;
/** A query never sees past the present, so these samples arrive as if they were scraped while the benchmark runs. */
const FUTURE_MS = 15 * MINUTE_MS;
/** Over half an hour, this many series come close to the 16 MiB that Dutyroom reads of one answer. */
const LARGE_SERIES = 2000;

const vector = z.object({
  data: z.object({ result: z.array(z.object({ value: z.tuple([z.number(), z.string()]) })) }),
});

function ruleOf({ front, fault, usualSeconds }: Story) {
  const rateOf = (metric: string, more = "") =>
    `sum by (namespace, service) (rate(${metric}{service="${front.name}"${more}}[2m]))`;
  if (fault === "failing") {
    const failures = `${rateOf("http_requests_total", ',code=~"5.."')} / ${rateOf("http_requests_total")}`;
    return { name: "HighErrorRate", expr: `${failures} > 0.05` };
  }
  const latency = ["sum", "count"].map((part) => rateOf(`http_request_duration_seconds_${part}`)).join(" / ");
  return { name: "HighLatency", expr: `${latency} > ${(2 * usualSeconds).toFixed(3)}` };
}

/** Rules that forgot to aggregate. */
function carelessQueries(system: Service[]) {
  const bucketsAService = mean(system.map(({ pods }) => pods.length * CODES.length * BUCKETS.length));
  const some = system.slice(0, LARGE_SERIES / bucketsAService);
  return {
    large: `rate(http_request_duration_seconds_bucket{service=~"${some.map(({ name }) => name).join("|")}"}[5m])`,
    huge: "rate(http_client_request_duration_seconds_bucket[5m])",
  };
}

/** A real Prometheus with the history of a generated system, whose front door's alert has just begun to fire. */
export async function startSystem(servers: Servers, size: number, seed: number) {
  const dice = diceOf(seed);
  const system = systemOf(size, dice);
  const story = storyOf(system, seed, dice);
  const { url, write, stop } = await startWritablePrometheus(servers.folder());
  servers.afterwards(stop);

  const nowMs = Date.now();
  const [firstMs, onsetMs, lastMs] = [nowMs - HISTORY_MS, nowMs - FAULT_AGE_MS, nowMs + FUTURE_MS];
  const scrapesTo = (ms: number) => 1 + (ms - firstMs) / (SCRAPE_SECONDS * 1000);
  const states = play(system, story, { all: scrapesTo(lastMs), healthy: scrapesTo(onsetMs) }, dice);
  await write(seriesOf(states, firstMs, dice));

  async function countOf(query: string, atMs = Date.now()) {
    const params = new URLSearchParams({ query: `count(${query})`, time: `${atMs / 1000}` });
    const { data } = vector.parse(JSON.parse(await call(`${url}/api/v1/query?${params}`)));
    return Number(data.result[0]?.value[1] ?? 0);
  }
  const rule = { ...ruleOf(story), firedAt: new Date(onsetMs + 3 * MINUTE_MS) };
  if ((await countOf(rule.expr, onsetMs)) > 0 || (await countOf(rule.expr, rule.firedAt.getTime())) === 0) {
    throw new Error(`The fault is not what sets off ${rule.expr}.`);
  }
  return { url, story, rule, lastMs, countOf, careless: carelessQueries(system) };
}

export type System = Awaited<ReturnType<typeof startSystem>>;
