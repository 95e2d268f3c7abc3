import { setImmediate as yieldToOthers } from "node:timers/promises";
import { text } from "../../../../../core/config/fields.ts";
import { findAnomalies, LEAST_HISTORY } from "../../../../analysis/anomalies.ts";
import { findOnset } from "../../../../analysis/onset.ts";
import { pointsOf } from "../../../../analysis/series.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import { HOW_TO_NARROW, showLabels } from "../summary.ts";
import { type LabelledSeries, timeOf } from "../toolkit/reader.ts";
import { metricsTool, sinceArgument } from "../toolkit/tool.ts";
import { windowOf } from "../toolkit/window.ts";

const MAX_SHOWN = 20;

export const metricAnomalies = metricsTool({
  name: "metric_anomalies",
  description: "Find the series of a PromQL query that shifted, ramped or spiked lately. Wrap counters in rate().",
  arguments: { query: text.describe("A PromQL expression"), since: sinceArgument },
  async run({ query, since }, reader) {
    const window = await windowOf(reader, since);
    const found = await reader.range(query, window);
    if (found.length === 0) return reader.empty(`values of ${query}`);

    const judged = found.filter((one) => pointsOf(one).length > LEAST_HISTORY);
    const odd: { time: number; line: string }[] = [];
    for (const one of judged) {
      const oddity = oddityOf(one, window.normalUntil);
      if (oddity)
        odd.push({
          time: oddity.time,
          line: `- ${showLabels(one, reader.redact)}: ${oddity.what} at ${timeOf(oddity.time)}`,
        });
      await yieldToOthers();
    }
    const lines = odd
      .sort((a, b) => a.time - b.time)
      .slice(0, MAX_SHOWN)
      .map(({ line }) => line);
    const verdict = `${odd.length} of ${judged.length} series did something unusual since ${timeOf(Math.ceil(window.normalUntil))}`;
    const gaps = [
      judged.length < found.length && `${found.length - judged.length} series have too few values to judge.`,
      odd.length > MAX_SHOWN && `Only the earliest ${MAX_SHOWN} are shown. ${HOW_TO_NARROW}`,
    ];
    return reader.ok([`${verdict}${odd.length > 0 ? ", earliest first:" : "."}`, ...lines], { range: window, gaps });
  },
});

function oddityOf(series: LabelledSeries, from: number): { time: number; what: string } | undefined {
  const onset = findOnset(series);
  if (onset && onset.time >= from) {
    const verb = onset.kind === "shift" ? "shifted" : "ramped";
    return {
      time: onset.time,
      what: `${verb} from ${show.number(onset.before)} to ${show.number(onset.after)}, starting`,
    };
  }
  const anomaly = findAnomalies(series).find(({ time }) => time >= from);
  return anomaly && { time: anomaly.time, what: `an unusual value of ${show.number(anomaly.value)}` };
}
