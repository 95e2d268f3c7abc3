import type { Usage } from "../../../../../core/tools/signs.ts";
import type { Names } from "../../../../diagnosis/topology/names.ts";
import { shortList } from "../../../toolkit/listing.ts";
import { levelsOf } from "../survey/present.ts";
import { readNames } from "../survey/scope.ts";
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
    const [history, names] = await Promise.all([historyOf(reader, range), readNames(reader.aside())]);
    const uses = (await Promise.all(RESOURCES.map((one) => usesOf(reader, one, history, names, service)))).flat();
    if (uses.length === 0) return reader.empty(`CPU, memory or disk metrics${service ? ` of ${service}` : ""}`);

    const shares = uses.filter(({ unit }) => unit === "ratio").sort((a, b) => b.now - a.now);
    const tight = shares.filter(({ now }) => now >= TIGHT).length;
    const verdict =
      shares.length === 0
        ? "No capacity is known, only what processes use."
        : `${tight || "None"} of ${shares.length} resources at ${showAmount(TIGHT, "ratio")} or more.`;
    // The verdict is of them all, so a list without the emptiest leaves nothing unseen.
    const { listed } = shortList([...shares, ...uses.filter(({ unit }) => unit !== "ratio")]);
    const rest =
      uses.length > listed.length ? [`and ${uses.length - listed.length} more. Name a service to see its own.`] : [];
    const lines = [`${verdict} Over the last ${history.span}:`, ...listed.map(({ line }) => line), ...rest];
    const ofKind = (kind: Usage["kind"]) => shares.flatMap(({ usage }) => (usage.kind === kind ? usage : []));
    const [disk, memory, cpu] = [ofKind("disk"), ofKind("memory"), ofKind("cpu")];
    const reading = {
      usage: [disk, memory, cpu].flatMap((all) => all.filter(({ share }, at) => at < MOST_OF_A_KIND || share >= TIGHT)),
      usageCounts: { disk: disk.length, memory: memory.length, cpu: cpu.length },
      levels: levelsOf(shares.map(({ usage }) => [usage.series, usage.share])),
    };
    return reader.ok(lines, { range: history, reading });
  },
});

async function usesOf(reader: Reader, resource: Resource, history: History, names: Names, service?: string) {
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
        usage: { ...usageOf(resource, labels, now, names), peak: Math.max(now, peak) },
        line: `${placeOf(labels)}, ${name}: ${shownNow} now, ${shownAverage} on average, ${shownPeak} at peak`,
      };
    });
}
