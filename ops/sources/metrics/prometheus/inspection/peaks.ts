import { setImmediate as yieldTurn } from "node:timers/promises";
import { text } from "../../../../../core/config/fields.ts";
import { DAY_MS, SECOND_MS } from "../../../../../core/util/clock.ts";
import { peaks } from "../../../../analysis/forecast/peaks.ts";
import { rounded } from "../../../../analysis/stats.ts";
import { shortList } from "../../../toolkit/listing.ts";
import { BY_SERVICE, ofService } from "../toolkit/labels.ts";
import { metricsTool, serviceArgument } from "../toolkit/tool.ts";
import { servedRate } from "./requests.ts";
import { containerCpu, type History, highestNow, historyOf, hostCpu, placeOf, rangeArgument } from "./resources.ts";

const MOST_SERIES = 20;
/** Four weeks by the half hour. */
const MAX_STEPS = 1344;
const DAY_SECONDS = DAY_MS / SECOND_MS;

const loads = (history: History, served: string | undefined) => ({
  ...(served && { "requests/s": served }),
  "CPU cores": `sum by (container) (${containerCpu(history)}) or sum by (${BY_SERVICE}) (rate(process_cpu_seconds_total[${history.rateSeconds}s]))`,
  "host CPU %": `100 * (${hostCpu(history)})`,
});

export const capacityPeaks = (timeZone: string) =>
  metricsTool({
    name: "capacity_peaks",
    description: "The busiest hour of the day and day of the week, for requests and CPU or for a query.",
    arguments: {
      service: serviceArgument,
      range: rangeArgument("28d"),
      query: text.optional().describe("PromQL to examine instead"),
    },
    async run({ service, range, query }, reader) {
      const history = await historyOf(reader, range, MAX_STEPS);
      const seconds = history.to - history.from;
      if (seconds < 2 * DAY_SECONDS) {
        const reason = `A daily peak takes two days to show, and there is ${history.span} of history.`;
        return { status: "failed", reason, fault: "request" };
      }
      const found = await Promise.all(
        Object.entries(query ? { query } : loads(history, await servedRate(reader, history.rateSeconds))).map(
          async ([name, load]) => ({
            name,
            lines: await reader.range(highestNow(ofService(load, service), MOST_SERIES, history), history),
          }),
        ),
      );
      const examined = found.flatMap(({ name, lines }) => lines.map((line) => ({ name, line })));
      if (examined.length === 0)
        return reader.empty(query ?? `request or CPU metrics${service ? ` of ${service}` : ""}`);

      const patterns: string[] = [];
      for (const { name, line } of examined) {
        const { daily, weekly } = peaks(line, timeZone);
        const parts = [
          daily && `daily at ${String(daily.hour).padStart(2, "0")}:00 (${against(daily)})`,
          weekly && `weekly on ${weekly.weekday} (${against(weekly)})`,
        ].filter(Boolean);
        if (parts.length > 0) patterns.push(`${placeOf(line.labels)}, ${name}: ${parts.join(", ")}`);
        await yieldTurn();
      }
      const { listed, partial } = shortList(patterns);
      const verdict = `${patterns.length || "None"} of ${examined.length} peak regularly, over the last ${history.span} in ${timeZone}.`;
      const gaps = [
        partial,
        seconds < 14 * DAY_SECONDS && "A weekly peak takes two weeks to show.",
        found.some(({ lines }) => lines.length === MOST_SERIES) &&
          `Only the ${MOST_SERIES} busiest of a kind were examined.`,
      ];
      return reader.ok([verdict, ...listed], { range: history, gaps });
    },
  });

const against = ({ level, typical }: { level: number; typical: number }): string =>
  `${rounded(level)}, usually ${rounded(typical)}`;
