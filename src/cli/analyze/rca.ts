import { z } from "zod";
import { didYouMean } from "../../../core/config/suggest.ts";
import { describeError, UsageError } from "../../../core/util/errors.ts";
import { readInput, readSeriesByService } from "../../../ops/analysis/csv/files.ts";
import { formatUtc, parseTime } from "../../../ops/analysis/csv/times.ts";
import { estimateIncidentAt } from "../../../ops/diagnosis/exported/incident-time.ts";
import { type Incident, rankCauses } from "../../../ops/diagnosis/exported/rank.ts";
import { LEAST_NORMAL_POINTS } from "../../../ops/diagnosis/signals/shift.ts";
import type { Flags } from "../flags.ts";

const SHOWN = 5;
const CASE_EXAMPLE =
  '{"incidentAt": 1774949400, "target": {"service": "web", "metric": "latency"}, "edges": [["web", "db"]]}';

const caseFile = z.object({
  incidentAt: z.union([z.number(), z.string()]).nullish(),
  target: z.object({ service: z.string(), metric: z.string() }).nullish(),
  edges: z.array(z.tuple([z.string(), z.string()])).nullish(),
});

export async function run(flags: Flags, [path = "-"]: string[]): Promise<void> {
  if (flags.case && flags.at) throw new UsageError("Give --case or --at, not both: a case file has its own time.");
  const known = flags.case ? await readInput(flags.case, parseCase) : { incidentAt: flags.at };
  const series = await readSeriesByService(path);
  const target = known.target ? targetIn(series, known.target) : undefined;
  const edges = (known.edges ?? []).map(([caller, callee]) => [keyOf(series, caller), keyOf(series, callee)] as const);
  if (target && !Object.hasOwn(series, target.service)) {
    const hint = didYouMean(target.service, Object.keys(series));
    console.error(`The target "${target.service}" has no columns, so it is ignored.${hint}`);
  }

  const stated = known.incidentAt ?? undefined;
  const incidentAt = stated === undefined ? estimateIncidentAt({ series, target }) : timeWithin(series, String(stated));
  if (incidentAt === undefined)
    throw new UsageError("No metric takes a lasting turn for the worse. Say when the incident began with --at TIME.");
  const { ranking, confidence } = rankCauses({ series, incidentAt, target, edges });
  if (flags.json) return console.log(JSON.stringify({ ranking, confidence }));

  console.log(`The incident began at ${formatUtc(incidentAt)}${stated === undefined ? ", going by the metrics" : ""}.`);
  console.log(confidence ? `Confidence: ${confidence}.` : "Inconclusive: no service stands out clearly.");
  for (const [at, { service, score, why }] of ranking.slice(0, SHOWN).entries())
    console.log(`${at + 1}. ${service} (${score.toFixed(1)}): ${why}`);
}

const folded = (name: string) => name.normalize("NFKC").trim().toLowerCase();

/** A case file is typed by hand, and need not have a column's capitals or spaces. */
const keyOf = (table: object, name: string): string =>
  Object.hasOwn(table, name) ? name : (Object.keys(table).find((key) => folded(key) === folded(name)) ?? name);

function targetIn(series: Incident["series"], named: NonNullable<Incident["target"]>) {
  const service = keyOf(series, named.service);
  return { service, metric: keyOf(series[service] ?? {}, named.metric) };
}

function parseCase(text: string): z.infer<typeof caseFile> {
  try {
    return caseFile.parse(JSON.parse(text));
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : describeError(error);
    throw new UsageError(`${problem}\nA case file looks like ${CASE_EXAMPLE}`);
  }
}

function timeWithin(series: Incident["series"], text: string): number {
  const [time, swapped = time] = [true, false].flatMap((dayFirst) => parseTime(text.trim(), dayFirst) ?? []);
  if (time !== swapped) throw new UsageError(`"${text}" may have the day or the month first. Begin it with the year.`);
  if (time === undefined)
    throw new UsageError(`"${text}" is not a time. Write it as "2026-03-31 09:30", with +08:00 if it is not UTC.`);
  const times = Object.values(series).flatMap((metrics) => Object.values(metrics))[0]?.times ?? [];
  const [earliest, latest] = [times[LEAST_NORMAL_POINTS], times.at(-1)];
  if (earliest === undefined || latest === undefined)
    throw new UsageError(
      `The metrics need ${LEAST_NORMAL_POINTS} rows before the incident and one in it. Export more.`,
    );
  if (time >= earliest && time <= latest) return time;
  const range = `between ${formatUtc(earliest)} and ${formatUtc(latest)}`;
  throw new UsageError(`The metrics do not cover both sides of ${formatUtc(time)}. Give a time ${range}.`);
}
