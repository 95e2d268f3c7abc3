import { grouped } from "../../../../../core/util/collections.ts";
import { counted } from "../../../../analysis/amounts.ts";
import { valuesWithin } from "../../../../analysis/series.ts";
import { maxBy, mean } from "../../../../analysis/stats.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import { allIn } from "../survey/levels.ts";
import { diagnosticTool, nothingFound, type Scope } from "../survey/scope.ts";
import { type Amount, readStreams } from "../survey/streams.ts";

const MAX_SHOWN = 50;

export const serviceDependencies = diagnosticTool(
  "service_dependencies",
  "List who calls whom according to request metrics, with each pair's rate, failures and mean latency.",
  async (scope) => {
    const [outcomes, timed] = await Promise.all([callsNow(scope, "failures"), callsNow(scope, "seconds")]);
    const calls = [...outcomes].sort(([, a], [, b]) => b.amount - a.amount || b.perSecond - a.perSecond);
    if (calls.length === 0) return nothingFound(scope, "metrics of outgoing calls");

    const lines = calls.slice(0, MAX_SHOWN).map(([pair, { perSecond, amount, isJudged }]) => {
      if (perSecond === 0) return `- ${pair}: no calls lately`;
      const time = timed.get(pair);
      const figures = [
        show.per_second(perSecond),
        isJudged && `${show.ratio(amount / perSecond)} failed`,
        time?.isJudged && time.perSecond > 0 && `mean ${show.seconds(time.amount / time.perSecond)}`,
      ];
      return `- ${pair}: ${figures.filter(Boolean).join(", ")}`;
    });
    const head = `${counted(calls.length, "pair")} of caller and callee, most failures first:`;
    return scope.reader.ok([head, ...lines], {
      range: scope.window,
      reading: { calls: calls.map(([, { caller, service }]) => [caller, service]) },
      gaps: [calls.length > MAX_SHOWN && `Only ${MAX_SHOWN} are shown; name a service to see its own.`],
    });
  },
);

/** Each pair's figures since the trouble began, by the family that counts the most of its calls. */
async function callsNow(scope: Scope, of: Amount) {
  const { since, to, rateSeconds } = scope.window;
  const from = Math.min(since, to - rateSeconds);
  const calls = allIn(await readStreams(scope, of)).flatMap(({ caller, service, requests, amount, isJudged }) => {
    const [perSecond = 0, spent = 0] = [requests, amount].map((rate) => mean(valuesWithin(rate, from, to)) || 0);
    return caller ? [{ caller, service, perSecond, amount: spent, isJudged }] : [];
  });
  const pairs = [...grouped(calls, ({ caller, service }) => `${caller} → ${service}`)];
  return new Map(
    pairs.flatMap(([pair, same]) => {
      const busiest = maxBy(same, ({ perSecond }) => perSecond);
      return busiest ? [[pair, busiest] as const] : [];
    }),
  );
}
