import type { Sign } from "../../core/tools/signs.ts";
import { DAY_MS, formatDuration, HOUR_MS, SECOND_MS } from "../../core/util/clock.ts";
import { sum } from "../analysis/stats.ts";
import { failedShare } from "../sources/metrics/prometheus/inspection/requests.ts";
import type { Reader } from "../sources/metrics/prometheus/toolkit/reader.ts";
import { percent } from "../sources/toolkit/listing.ts";
import { type Slo, WINDOW } from "./config.ts";

/** The burn rates at which 2%, 5% and 10% of a month's budget go in these times. */
const ALARMS = [
  { overMs: HOUR_MS, rate: 14.4, strength: 0.9 },
  { overMs: 6 * HOUR_MS, rate: 6, strength: 0.6 },
  { overMs: 3 * DAY_MS, rate: 1, strength: 0.3 },
];
/** An alarm also needs this last share of its time to burn, so that it ends soon after the errors do. */
const RECENT_SHARE = 1 / 12;
const SPENT_STRENGTH = 0.5;

export type Budget = Pick<Sign, "says" | "strength"> & { budgetLeft: number };

/** Strength 0 is well. `gap` says why it cannot be measured. */
export async function budgetOf(id: string, slo: Slo, reader: Reader): Promise<Budget | { gap: string }> {
  const allowed = 1 - slo.objective / 100;
  const shareOver = (ms: number) => badShare(slo, Math.ceil(ms / SECOND_MS), reader);
  const bad = await shareOver(slo.window);
  if (bad === undefined)
    return {
      gap: `events were counted, but the good query matches nothing. Either all failed, or correct [slos.${id}].`,
    };
  if (Number.isNaN(bad)) return { gap: `no events were counted. Check the service or the queries of [slos.${id}].` };
  const spent = bad / allowed;
  // The query is sound, so its series is gone for want of a success, as after a restart into failure.
  const burnOver = async (ms: number) => ((await shareOver(ms)) ?? 1) / allowed;
  const burns = await Promise.all(
    ALARMS.filter(({ overMs }) => overMs <= slo.window).map(async (alarm) => {
      const [whole, recent] = await Promise.all([burnOver(alarm.overMs), burnOver(alarm.overMs * RECENT_SHARE)]);
      const shown = `${Number.isNaN(whole) ? "–" : `${Number(whole.toFixed(1))}×`} (${formatDuration(alarm.overMs)})`;
      return { shown, strength: whole > alarm.rate && recent > alarm.rate ? alarm.strength : 0 };
    }),
  );
  const burning = Math.max(0, ...burns.map(({ strength }) => strength));
  const [en, zh] = burning
    ? ["is burning its budget", "正在快速消耗错误预算"]
    : spent > 1
      ? ["is missed", "未达标"]
      : ["is met", "达标"];
  const [good, window, rates] = [
    percent(1 - spent * allowed, 5),
    formatDuration(slo.window),
    burns.map(({ shown }) => shown).join(", ") || "–",
  ];
  const [leftEn, leftZh] =
    spent > 1
      ? [`budget overspent by ${percent(spent - 1)}`, `预算超支 ${percent(spent - 1)}`]
      : [`${percent(1 - spent)} of the budget left`, `预算剩余 ${percent(1 - spent)}`];
  return {
    budgetLeft: 1 - spent,
    strength: Math.max(burning, spent > 1 ? SPENT_STRENGTH : 0),
    says: {
      en: `SLO ${id} ${en}: ${good} good against ${slo.objective}% over ${window}, ${leftEn}; burn rate ${rates}`,
      zh: `SLO ${id} ${zh}：${window} 内达成 ${good}（目标 ${slo.objective}%），${leftZh}；消耗速率 ${rates}`,
    },
  };
}

/** NaN when there were no events. Undefined when there were, and the good query matches nothing. */
async function badShare({ good, total, service }: Slo, seconds: number, reader: Reader): Promise<number | undefined> {
  if (!good || !total) return failedShare(reader, service, seconds);
  const count = async (query: string) => {
    const samples = await reader.instant(query.replaceAll(WINDOW, `${seconds}s`));
    return samples.length > 0 ? sum(samples.map(({ value }) => value)) : Number.NaN;
  };
  const [goodEvents, events] = await Promise.all([count(good), count(total)]);
  if (events > 0 && Number.isNaN(goodEvents)) return undefined;
  return events > 0 ? Math.max(0, 1 - goodEvents / events) : Number.NaN;
}
