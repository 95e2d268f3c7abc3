import { z } from "zod";
import type { Objective, Sign } from "../../core/tools/signs.ts";
import { defineTool, type Tool, type ToolOutcome } from "../../core/tools/tool.ts";
import { type Clock, formatDuration, SECOND_MS } from "../../core/util/clock.ts";
import { historyOf } from "../sources/metrics/prometheus/inspection/resources.ts";
import type { PrometheusSettings } from "../sources/metrics/prometheus/settings.ts";
import { QueryFailure, Reader } from "../sources/metrics/prometheus/toolkit/reader.ts";
import { scopeArguments } from "../sources/metrics/prometheus/toolkit/tool.ts";
import type { SourceGroup } from "../sources/source.ts";
import { shortList, unlistedIn, worstFirst } from "../sources/toolkit/listing.ts";
import { budgetOf } from "./budget.ts";
import type { Slo } from "./config.ts";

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
    const asked = reader.ok("");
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
    if (error instanceof QueryFailure) return { gap: `SLO ${id}: ${error.message}` };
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
