import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import { type Clock, parseDuration } from "../../../core/util/clock.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { counted } from "../../analysis/amounts.ts";
import { pauseTime } from "../../analysis/gc/verdict.ts";
import { sum } from "../../analysis/stats.ts";
import { writtenDuration } from "../../clients/settings.ts";
import { LEAD_MS } from "../../diagnosis/signals/lead.ts";
import { UNUSUAL } from "../../diagnosis/signals/strength.ts";
import { listTrouble, SLOW_MS } from "../../diagnosis/signals/traces/listings.ts";
import { alertedArguments, MOST_SIGNS } from "../toolkit/findings.ts";
import { nothingSeen, periodSince, seen, survey } from "../toolkit/survey.ts";
import { compareWithNormal } from "./compare.ts";
import type { TraceStore } from "./store.ts";

const SERVICES_SHOWN = 10;

const searchArguments = alertedArguments.extend({
  slower_than: writtenDuration('"500ms" or "2s"').optional().describe("Default: three times the usual, or 1s"),
});

/** Lists examples. Its signs are those of `trace_compare`, and a weak one for a failure too rare to compare. */
export function traceSearchTool(stores: TraceStore[], clock: Clock): Tool {
  return defineTool({
    name: "trace_search",
    description: "Find slow and failed traces, and say where the time went and where the errors began.",
    effect: "read",
    parameters: searchArguments,
    async run({ slower_than = "", ...scope }, context) {
      const { fromMs, toMs } = periodSince(scope.since, clock);
      const period = { fromMs: fromMs - LEAD_MS, toMs };
      const slowMs = parseDuration(slower_than);
      const { asked, sample, lines: changes, reading } = await compareWithNormal(stores, clock, scope, context);
      if (asked.answers.length === 0) return nothingSeen(asked, "traces", period);
      const sought = await survey(stores, context, async (store, within) => {
        const filters = [{}, { failed: true }, { leastMs: slowMs ?? SLOW_MS }];
        const find = (filter: object) => store.find({ service: sample.around, ...period, ...filter }, within);
        const pages = await Promise.all(filters.map(find));
        return { pages, query: pages.map(({ query }) => query).join("\n"), gaps: pages.flatMap(({ gaps }) => gaps) };
      });
      const both = { ...asked, query: sought.query, gaps: [...new Set([...asked.gaps, ...sought.gaps])] };
      const pages = sought.answers.flatMap((answer) => answer.pages);
      const latest = pages.flatMap(({ traces }) => traces);
      const { count, failures, delays } = await listTrouble({ ...sample, latest, slowMs, fromMs: period.fromMs });
      if (count === 0) return nothingSeen(both, "traces", period);

      const quoted = (text: string) => clip(oneLine(context.redact(text)), 200);
      const signs = reading.signs ?? [];
      const failed = failures.slice(0, SERVICES_SHOWN).map(({ service, count, name, error, id, isNew }) => {
        const what = quoted(`${name}: ${error}`);
        const en = `Errors began here in ${counted(count, "trace")} (${what})`;
        const hasRisen = signs.some((sign) => sign.kind === "errors" && sign.service === service);
        const says = { en, zh: `${count} 条链路的错误始于此处（${what}）` };
        if (isNew && !hasRisen) signs.push({ kind: "errors", service, strength: UNUSUAL, says });
        return `[${service}] ${en}, such as ${id}${isNew || hasRisen ? "" : ". It failed about as often before."}`;
      });
      const late = delays.slice(0, SERVICES_SHOWN).map(({ service, count, name, ms, wholeMs, usualMs, id }) => {
        const usual = usualMs === undefined ? "" : `, usually ${pauseTime(usualMs)}`;
        const took = `${quoted(name)} took ${pauseTime(ms)} of ${pauseTime(wholeMs)}${usual}`;
        return `[${service}] The time went here in ${counted(count, "slow trace")} (${took}), such as ${id}`;
      });
      const [failedCount, slowCount] = [failures, delays].map((kind) => sum(kind.map((one) => one.count)));
      const verdict = `${failedCount} failed and ${slowCount} slow among ${counted(count, "trace")} read.`;
      const against = `Against earlier traces${changes.length > 0 ? ":" : ", no change stands out."}`;
      return seen(both, [verdict, ...failed, ...late, against, ...changes], {
        period,
        reading: { ...reading, signs: signs.slice(0, MOST_SIGNS) },
        caveats: [
          pages.some(({ cut }) => cut) &&
            "The counts are from a sample that favours slow and failed traces, so they are not rates.",
        ],
      });
    },
  });
}
