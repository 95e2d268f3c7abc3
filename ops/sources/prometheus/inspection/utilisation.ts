import { shortList } from "../../../inspection/listing.ts";
import { ofService } from "../toolkit/labels.ts";
import type { Reader } from "../toolkit/reader.ts";
import { metricsTool, serviceArgument } from "../toolkit/tool.ts";
import {
  type History,
  historyOf,
  keyOf,
  placeOf,
  RESOURCES,
  type Resource,
  rangeArgument,
  showAmount,
  usageOf,
} from "./resources.ts";

const TIGHT = 0.85;
const MOST_OF_A_KIND = 10;
const PRESENT_SECONDS = 300;

export const capacityUtilisation = metricsTool({
  name: "capacity_utilisation",
  description: "How full CPU, memory and disks are: now, on average and at their peak, fullest first.",
  arguments: { service: serviceArgument, range: rangeArgument("1d") },
  async run({ service, range }, reader) {
    const history = await historyOf(reader, range);
    const uses = (await Promise.all(RESOURCES.map((resource) => usesOf(reader, resource, history, service)))).flat();
    if (uses.length === 0) return reader.empty(`CPU, memory or disk metrics${service ? ` of ${service}` : ""}`);

    const shares = uses.filter(({ unit }) => unit === "ratio").sort((a, b) => b.now - a.now);
    const tight = shares.filter(({ now }) => now >= TIGHT).length;
    const verdict =
      shares.length === 0
        ? "No capacity is known, only what processes use."
        : `${tight || "None"} of ${shares.length} resources at ${showAmount(TIGHT, "ratio")} or more.`;
    const { listed, partial } = shortList([...shares, ...uses.filter(({ unit }) => unit !== "ratio")]);
    const lines = [`${verdict} Over the last ${history.span}:`, ...listed.map(({ line }) => line)];
    const usage = ["disk", "memory", "cpu"].flatMap((kind) =>
      shares.flatMap(({ usage }) => (usage.kind === kind ? usage : [])).slice(0, MOST_OF_A_KIND),
    );
    return reader.ok(lines.join("\n"), { range: history, partial, reading: { usage } });
  },
});

async function usesOf(reader: Reader, resource: Resource, history: History, service?: string) {
  const { name, unit, query } = resource;
  const use = ofService(query(history), service);
  // Over a long history the rate is of many minutes, too slow for "now".
  const present = await reader.instant(ofService(query({ ...history, rateSeconds: PRESENT_SECONDS }), service));
  if (present.length === 0) return [];
  const overTime = async (statistic: string) => {
    const samples = await reader.instant(`${statistic}_over_time((${use})${history.subquery})`);
    return new Map(samples.map(({ labels, value }) => [keyOf(labels), value]));
  };
  const [averages, peaks] = await Promise.all([overTime("avg"), overTime("max")]);
  return present
    .sort((a, b) => b.value - a.value)
    .map(({ labels, value: now }) => {
      const [average = now, peak = now] = [averages.get(keyOf(labels)), peaks.get(keyOf(labels))];
      const [shownNow, shownAverage, shownPeak] = [now, average, Math.max(now, peak)].map((value) =>
        showAmount(value, unit),
      );
      return {
        unit,
        now,
        usage: { ...usageOf(resource, labels, now), peak: Math.max(now, peak) },
        line: `${placeOf(labels)}, ${name}: ${shownNow} now, ${shownAverage} on average, ${shownPeak} at peak`,
      };
    });
}
