import { z } from "zod";
import type { Objective, Sign } from "../../core/tools/signs.ts";
import { defineTool, type Tool, type ToolOutcome } from "../../core/tools/tool.ts";
import { type Clock, DAY_MS, formatDuration, HOUR_MS, SECOND_MS } from "../../core/util/clock.ts";
import { sum } from "../analysis/stats.ts";
import { Setback } from "../clients/rest-api.ts";
import { failedShare } from "../sources/metrics/prometheus/inspection/requests.ts";
import { historyOf } from "../sources/metrics/prometheus/inspection/resources.ts";
import type { PrometheusSettings } from "../sources/metrics/prometheus/settings.ts";
import { Reader } from "../sources/metrics/prometheus/toolkit/reader.ts";
import { scopeArguments } from "../sources/metrics/prometheus/toolkit/tool.ts";
import type { SourceGroup } from "../sources/source.ts";
import { percent, shortList, unlistedIn, worstFirst } from "../sources/toolkit/listing.ts";
import { type Slo, WINDOW } from "./config.ts";

type NamedSlo = Slo & { id: string };

/** Without a sign, `gap` says why it could not be measured. A sign of strength 0 is an objective that is met. */
interface Measured {
  sign?: Sign;
  budgetLeft?: number;
  query?: string;
  gap?: string;
}

/** Each of `slos` names its source. */
export function sloTool(
  slos: NamedSlo[],
  { sources, runOn, suffix }: SourceGroup<PrometheusSettings>,
  clock: Clock,
): Tool {
  return defineTool({
    name: `check_slo${suffix}`,
    description: "Checks each service level objective: the error budget left, and how fast it is burning.",
    effect: "read",
    parameters: z.strictObject(scopeArguments),
    timeoutMs: 2 * Math.max(...sources.map(({ timeout }) => timeout)),
    runOn,
    async run({ service }, context) {
      const wanted = slos.filter((slo) => !service || (slo.service ?? slo.id) === service);
      if (wanted.length === 0) return { status: "empty", searched: `[slos] of ${service}` };
      const measured: Measured[] = [];
      // One at a time, since each reads weeks of samples.
      for (const slo of wanted) {
        const source = sources.find(({ id }) => id === slo.source);
        measured.push(
          source
            ? await measure(slo, new Reader(source, clock.now(), context))
            : { gap: `SLO ${slo.id}: [sources.${slo.source}] is not a Prometheus. Correct slos.${slo.id}.source.` },
        );
      }
      return outcomeOf(wanted, measured);
    },
  });
}

async function measure(slo: NamedSlo, reader: Reader): Promise<Measured> {
  const { id, service = id, window } = slo;
  try {
    const [budget, history] = await Promise.all([budgetOf(id, slo, reader), historyOf(reader, `${window}ms`)]);
    if ("gap" in budget) return { gap: `SLO ${id}: ${budget.gap}` };
    const asked = reader.ok([]);
    const { query = "", partial = "" } = asked.status === "ok" ? asked.evidence : {};
    // The failures may be in the part that is missing.
    if (reader.isIncomplete && budget.strength === 0) return { gap: `SLO ${id}: ${partial}` };
    const isShort = (history.to - history.from + 2 * history.step) * SECOND_MS < window;
    const shortness = isShort && `SLO ${id}: Prometheus holds only ${history.span} of its ${formatDuration(window)}.`;
    const { budgetLeft, ...standing } = budget;
    return {
      budgetLeft,
      sign: { kind: "errors", service, ...standing, measured: { series: [`slo ${id}`], level: budget.strength } },
      // Those for the burn rates differ only in their range.
      query: query
        .split("\n")
        .slice(0, slo.good ? 2 : 1)
        .join("\n"),
      gap: [shortness, partial].filter(Boolean).join(" "),
    };
  } catch (error) {
    if (error instanceof Setback) return { gap: `SLO ${id}: ${error.message}` };
    throw error;
  }
}

function objectiveOf({ id, service = id }: NamedSlo, { sign, budgetLeft = 0, gap = "" }: Measured = {}): Objective {
  const standing = sign && { strength: sign.strength, budgetLeft };
  return { id, service, standing, says: sign?.says ?? { en: gap, zh: gap } };
}

function outcomeOf(slos: NamedSlo[], measured: Measured[]): ToolOutcome {
  const all = worstFirst(measured.flatMap(({ sign }) => sign ?? []));
  const gaps = measured.flatMap(({ gap }) => gap || []);
  if (all.length === 0) return { status: "failed", reason: gaps.join("\n") };
  const { listed, partial } = shortList(all);
  const atRisk = all.filter(({ strength }) => strength > 0).length;
  const verdict = `${atRisk || "None"} of ${all.length} measured objectives missed or at risk.`;
  return {
    status: "ok",
    evidence: {
      text: [verdict, ...listed.map(({ says }) => says.en)].join("\n"),
      query: measured.flatMap(({ query }) => query ?? []).join("\n"),
      partial: [...gaps, partial].filter(Boolean).join(" ") || undefined,
      // A budget that holds does not rule out errors, so nothing counts as examined.
      reading: {
        signs: listed.slice(0, atRisk),
        unlisted: unlistedIn(all.slice(0, atRisk), listed),
        objectives: slos.map((slo, at) => objectiveOf(slo, measured[at])),
        levels: Object.fromEntries(
          all.flatMap(({ measured, strength }) => (measured ? measured.series.map((key) => [key, strength]) : [])),
        ),
      },
    },
  };
}

/** The burn rates at which 2%, 5% and 10% of a month's budget go in these times. */
const ALARMS = [
  { overMs: HOUR_MS, rate: 14.4, strength: 0.9 },
  { overMs: 6 * HOUR_MS, rate: 6, strength: 0.6 },
  { overMs: 3 * DAY_MS, rate: 1, strength: 0.3 },
];
/** An alarm also needs this last share of its time to burn, so that it ends soon after the errors do. */
const RECENT_SHARE = 1 / 12;
const SPENT_STRENGTH = 0.5;

type Budget = Pick<Sign, "says" | "strength"> & { budgetLeft: number };

/** Strength 0 is well. `gap` says why it cannot be measured. */
async function budgetOf(id: string, slo: Slo, reader: Reader): Promise<Budget | { gap: string }> {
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
