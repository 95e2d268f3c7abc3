import { text } from "../../../../../core/config/fields.ts";
import type { ToolOutcome } from "../../../../../core/tools/tool.ts";
import { grouped } from "../../../../../core/util/collections.ts";
import { clip } from "../../../../../core/util/text.ts";
import { counted } from "../../../../analysis/amounts.ts";
import { sum } from "../../../../analysis/stats.ts";
import { BY_INSTANCE, escapeRegex, ofService, quote } from "../toolkit/labels.ts";
import type { Reader } from "../toolkit/reader.ts";
import { metricsTool, serviceArgument } from "../toolkit/tool.ts";

const MAX_NAMES = 60;
const MAX_SERIES_READ = 2000;
const MAX_LABELS = 30;
const MAX_VALUES = 10;
const MAX_VALUE_LENGTH = 80;

export const metricDiscover = metricsTool({
  name: "metric_discover",
  description: "Find metrics by a word in their name. Given a whole name, lists its labels and their values.",
  arguments: { search: text.optional().describe("Part of a name. Default: all metrics"), service: serviceArgument },
  async run({ search = "", service }, reader) {
    const selector = `{__name__=~${quote(`(?i).*${escapeRegex(search)}.*`)}, __name__!=""}`;
    const found = await reader.instant(
      ofService(`count by (__name__${service ? `, ${BY_INSTANCE}` : ""}) (${selector})`, service),
    );
    const metrics = [...grouped(found, ({ labels }) => labels.__name__ ?? "")].map(([name, counts]) => ({
      name,
      series: sum(counts.map(({ value }) => value)),
    }));
    if (metrics.length === 0) {
      return reader.empty(
        `current metrics with ${quote(search)} in their name${service ? ` of service ${quote(service)}` : ""}`,
      );
    }

    const only = metrics.length === 1 ? metrics[0] : metrics.find(({ name }) => name === search);
    if (only) return describeLabels(reader, only, service);
    const lines = metrics
      .sort((a, b) => a.name.localeCompare(b.name, "en"))
      .slice(0, MAX_NAMES)
      .map(({ name, series }) => `- ${name} (${series} series)`);
    const partial = metrics.length > MAX_NAMES ? `Only ${MAX_NAMES} are shown; search for a longer word.` : undefined;
    return reader.ok([`${counted(metrics.length, "metric")}:`, ...lines], { gaps: [partial] });
  },
});

async function describeLabels(
  reader: Reader,
  { name, series }: { name: string; series: number },
  service?: string,
): Promise<ToolOutcome> {
  // `group` gives each series the value 1, so that those which are NaN are listed too.
  const all = `group without (owner) (${ofService(`{__name__=${quote(name)}}`, service)})`;
  const found = await reader.instant(`topk(${MAX_SERIES_READ}, ${all})`);
  const pairs = found.flatMap(({ labels }) => Object.entries(labels));
  const lines = [...grouped(pairs, ([label]) => label)].map(([label, own]) => {
    const values = [...new Set(own.map(([, value]) => value))].sort();
    const shown = values.slice(0, MAX_VALUES).map((value) => quote(clip(reader.redact(value), MAX_VALUE_LENGTH)));
    return `- ${label}: ${shown.join(", ")}${values.length > MAX_VALUES ? ` and ${values.length - MAX_VALUES} more` : ""}`;
  });
  const gaps = [
    series > MAX_SERIES_READ && `The labels are those of ${MAX_SERIES_READ} series; name a service to narrow them.`,
    lines.length > MAX_LABELS && `Only ${MAX_LABELS} of ${lines.length} labels are shown.`,
  ];
  return reader.ok([`${name} has ${series} series:`, ...lines.sort().slice(0, MAX_LABELS)], { gaps });
}
