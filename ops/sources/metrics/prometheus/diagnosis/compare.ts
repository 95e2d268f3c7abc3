import { z } from "zod";
import { text } from "../../../../../core/config/fields.ts";
import { DAY_MS, SECOND_MS } from "../../../../../core/util/clock.ts";
import { pointsOf, valuesOf } from "../../../../analysis/series.ts";
import { mean } from "../../../../analysis/stats.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import { DAYS_BACK } from "../../../../diagnosis/signals/seasons.ts";
import { HOW_TO_NARROW, showLabels } from "../summary.ts";
import type { LabelledSeries, Reader } from "../toolkit/reader.ts";
import { metricsTool, sinceArgument } from "../toolkit/tool.ts";
import { rangeOf, sinceOf } from "../toolkit/window.ts";

const MAX_SHOWN = 20;
const MAX_STEPS = 60;

export const metricCompare = metricsTool({
  name: "metric_compare",
  description: "Compare a PromQL query's mean since a time with the same hours yesterday or last week.",
  arguments: {
    query: text.describe("A PromQL expression"),
    against: z.enum(["yesterday", "last_week"]).optional().describe("Default: yesterday"),
    since: sinceArgument,
  },
  async run({ query, against = "yesterday", since }, reader) {
    const range = rangeOf(sinceOf(reader, since), reader.now, 1, MAX_STEPS);
    const back = (DAYS_BACK[against] * DAY_MS) / SECOND_MS;
    const [now, then] = await Promise.all([
      reader.range(query, range).then((found) => meansOf(found, reader)),
      reader
        .range(query, { ...range, from: range.from - back, to: range.to - back })
        .then((found) => meansOf(found, reader)),
    ]);
    const when = against.replace("_", " ");
    const rows = [...new Set([...now.keys(), ...then.keys()])]
      .map((name) => compare(name, now.get(name), then.get(name), when))
      .sort((a, b) => b.distance - a.distance);
    if (rows.length === 0) return reader.empty(`values of ${query}, now or ${when},`);

    const lines = rows.slice(0, MAX_SHOWN).map(({ line }) => `- ${line}`);
    const gaps = [
      then.size === 0 && `There is no data from ${when} to compare with.`,
      rows.length > MAX_SHOWN && `${rows.length - MAX_SHOWN} series are not shown. ${HOW_TO_NARROW}`,
    ];
    return reader.ok([`Means of ${rows.length} series against ${when}, largest change first:`, ...lines], {
      range,
      gaps,
    });
  },
});

const meansOf = (found: LabelledSeries[], { redact }: Reader) =>
  new Map(
    found
      .map((one) => [showLabels(one, redact), mean(valuesOf(pointsOf(one)))] as const)
      .filter(([, value]) => !Number.isNaN(value)),
  );

/** Pods come and go, so a series that only one side has is listed last. */
function compare(name: string, now: number | undefined, then: number | undefined, when: string) {
  const [shownNow, shownThen] = [now, then].map((value) => (value === undefined ? "no data" : show.number(value)));
  const line = `${name}: ${shownNow} now, ${shownThen} ${when}`;
  if (now === undefined || then === undefined) return { line, distance: -1 };
  const percent = Math.round((100 * (now - then)) / Math.abs(then));
  return {
    line: Number.isFinite(percent) ? `${line} (${percent > 0 ? "+" : ""}${percent}%)` : line,
    distance: Math.abs(now - then) / (Math.abs(now) + Math.abs(then)) || 0,
  };
}
