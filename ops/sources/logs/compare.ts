import type { Reading } from "../../../core/tools/signs.ts";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import type { Clock } from "../../../core/util/clock.ts";
import { counted } from "../../analysis/amounts.ts";
import type { ReadContext } from "../../clients/settings.ts";
import { LEAD_MS } from "../../diagnosis/signals/lead.ts";
import { compareLogsOffThread, type Stretch } from "../../diagnosis/signals/logs/compare.ts";
import { requestIdIn } from "../../diagnosis/signals/logs/request-id.ts";
import { alertedArguments, reported } from "../toolkit/findings.ts";
import { fewAtATime } from "../toolkit/remote.ts";
import { FINE, slicedPeriod, slicesOf } from "../toolkit/slices.ts";
import { nothingSeen, type Period, periodSince, seen, survey } from "../toolkit/survey.ts";
import { type LogPage, type LogStore, storesOf } from "./store.ts";

const LINES_A_SLICE = 2000;
const LINES_PROBED = 1000;

export function logCompareTool(stores: LogStore[], clock: Clock): Tool {
  return defineTool({
    name: "log_compare",
    description:
      "Follow requests through the logs by their ids, and find where they write other statements than before the trouble.",
    effect: "read",
    parameters: alertedArguments,
    async run({ service, since, alert }, context) {
      const trouble = periodSince(since, clock);
      const [period, slices] = [slicedPeriod(trouble), slicesOf(trouble, FINE).reverse()];
      const asked = await survey(storesOf(stores, service), context, (store, within) =>
        readSlices(store, slices, service, within),
      );
      const pagesByStore = asked.answers.map(({ pages }) => pages);
      const stretches = stretchesOf(slices, pagesByStore);
      const sample = { stretches, alert, sinceMs: trouble.fromMs };
      const { findings, examined, requests } = await compareLogsOffThread(sample);
      if (requests === 0) return nothingSeen(asked, "log lines with a trace or request id", period);
      const { signs, lines } = reported(findings, context.redact);
      const reading: Reading = { signs };
      if (asked.gaps.length === 0) reading.examined = { kinds: ["code"], services: examined };
      const verdict = `${counted(lines.length, "change")} in the log statements of ${counted(requests, "request")}.`;
      return seen(asked, [verdict, ...lines], { period, reading });
    },
  });
}

async function readSlices(store: LogStore, slices: Period[], service: string | undefined, within: ReadContext) {
  const toMs = slices.at(-1)?.toMs ?? 0;
  const latest = { fromMs: toMs - LEAD_MS, toMs, service, limit: LINES_PROBED, uncounted: true };
  const { entries, query, gaps } = await store.read(latest, within);
  // Lines without ids cannot be followed, and reading thousands more would not change that.
  if (entries.length > 0 && !entries.some(({ request, text }) => request ?? requestIdIn(text)))
    return { pages: [], query, gaps };
  const pages = await fewAtATime(slices, (slice) =>
    store.read({ ...slice, service, limit: LINES_A_SLICE, uncounted: true }, within),
  );
  return { pages, query, gaps: pages.flatMap(({ gaps }) => gaps) };
}

/** The periods of which every store gave every line. A request may run through the lines of several stores. */
function stretchesOf(slices: Period[], pagesByStore: LogPage[][]): Stretch[] {
  const stretches: Stretch[] = [];
  slices.forEach((slice, at) => {
    const pages = pagesByStore.flatMap((own) => own[at] ?? []);
    const fromMs = Math.max(slice.fromMs, ...pages.map(({ cutAtMs = 0 }) => cutAtMs));
    const lines = pages
      .flatMap(({ entries }) => entries.toReversed())
      .filter(({ timeMs }) => timeMs >= fromMs)
      .sort((a, b) => a.timeMs - b.timeMs);
    const last = stretches.at(-1);
    if (last?.toMs === fromMs) Object.assign(last, { toMs: slice.toMs, lines: last.lines.concat(lines) });
    else stretches.push({ fromMs, toMs: slice.toMs, lines });
  });
  return stretches;
}
