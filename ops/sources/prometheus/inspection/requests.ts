import { sum } from "../../../analysis/stats.ts";
import { FAILURES, REQUESTS } from "../diagnosis/conventions.ts";
import { counterOf, isFailure, rateOf } from "../diagnosis/traffic.ts";
import { BY_SERVICE, ofService } from "../toolkit/labels.ts";
import type { Reader, Sample } from "../toolkit/reader.ts";

/** Requests served per second, as services count them or as a mesh does. */
export function servedRate(counter: "service" | "mesh", rateSeconds: number, by: string[] = []): string {
  const rates = REQUESTS.filter(({ side, mesh = false }) => side === "served" && mesh === (counter === "mesh")).map(
    (convention) => {
      const metric = counterOf(convention);
      // `or` would drop a series whose labels another metric has too.
      return `label_replace(${rateOf(convention, metric, rateSeconds)}, "metric", "${metric}", "", "")`;
    },
  );
  return `sum by (${[BY_SERVICE, ...by].join(", ")}) (${rates.join(" or ")})`;
}

/** NaN when it served none. */
export async function failedShare(reader: Reader, service: string | undefined, seconds: number): Promise<number> {
  const ask = (counter: "service" | "mesh") =>
    reader.instant(ofService(servedRate(counter, seconds, Object.keys(FAILURES)), service));
  const own = await ask("service");
  const served = own.length > 0 ? own : await ask("mesh");
  const failed = served.filter(({ labels }) => isFailure(labels));
  const total = (samples: Sample[]) => sum(samples.map(({ value }) => value));
  return total(failed) / total(served);
}
