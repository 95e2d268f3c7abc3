import { maxBy, sum } from "../../../analysis/stats.ts";
import { UNUSUAL } from "../strength.ts";
import { errorOriginOf, ownerOf } from "./blame.ts";
import { type Finding, findRise, judge, type Observed, percent, saturating } from "./rise.ts";
import type { Span, Trace } from "./trace.ts";

export interface Outcome extends Observed {
  id: string;
  /** The services that the request went through. */
  through: Set<string>;
  /** Where its failure began. */
  origin?: Span;
}

export const outcomeOf = (trace: Trace): Outcome => ({
  id: trace.id,
  timeMs: trace.root.startMs,
  through: new Set(trace.spans.map(ownerOf)),
  origin: errorOriginOf(trace),
});

/** Finds the services in which failures begin more often than they did. `outcomes` has the oldest first. */
export function failures(outcomes: Outcome[]): Finding[] {
  const services = new Set(outcomes.flatMap(({ origin }) => (origin ? ownerOf(origin) : [])));
  const risen = [...services].flatMap((service) => {
    const own = outcomes.filter(({ through }) => through.has(service));
    const rise = findRise(own, ({ origin }) => origin !== undefined && ownerOf(origin) === service);
    if (!rise) return [];
    const { shareBefore, shareAfter, hits } = rise;
    // By the odds, so that 50% to 100% counts as 1% to 10% does. Three times the usual is clearly wrong.
    const odds = (shareAfter * (1 - shareBefore)) / (shareBefore * (1 - shareAfter));
    const size = Math.min(saturating(odds - 1, 4 / 3), 0.65 + 0.35 * Math.sqrt(shareAfter));
    const judged = judge(rise, size, services.size);
    const extra = hits.length * (1 - shareBefore / shareAfter);
    return judged.strength >= UNUSUAL ? [{ service, rise, judged, extra }] : [];
  });
  return risen.flatMap(({ service, rise: { shareBefore, shareAfter, hits }, judged, extra }): Finding[] => {
    const latest = maxBy(hits, ({ timeMs }) => timeMs);
    if (!latest?.origin) return [];
    const [was, is] = [shareBefore, shareAfter].map(percent);
    const says = {
      en: `Failures begin here in ${is} of its requests, up from ${was}`,
      zh: `始于此处的失败占其请求的 ${is}，此前为 ${was}`,
    };
    const explains = extra / sum(risen.map((one) => one.extra));
    const quote = `${latest.origin.name}: ${latest.origin.error}`;
    return [{ kind: "errors", service, ...judged, explains, says, quote, example: latest.id }];
  });
}
