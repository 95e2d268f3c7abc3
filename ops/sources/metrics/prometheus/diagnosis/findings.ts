import type { Chart, Reading, Sign, SignKind } from "../../../../../core/tools/signs.ts";
import type { ToolOutcome } from "../../../../../core/tools/tool.ts";
import { clip } from "../../../../../core/util/text.ts";
import { counted } from "../../../../analysis/amounts.ts";
import { latest, type Series, valuesWithin } from "../../../../analysis/series.ts";
import { maxBy, quantile } from "../../../../analysis/stats.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import { describeChange, joined, type Note, type Quantity } from "../../../../diagnosis/signals/quantity.ts";
import type { Shift } from "../../../../diagnosis/signals/shift.ts";
import { countServices, unlistedIn } from "../../../toolkit/listing.ts";
import type { Place } from "../survey/levels.ts";
import { levelsOf, notServicesAmong, type Present, seriesKey } from "../survey/present.ts";
import type { Scope } from "../survey/scope.ts";
import { chartOf } from "../toolkit/chart.ts";
import { timeOf } from "../toolkit/reader.ts";

export type Finding = Sign & { chart?: Chart; seasonal?: boolean };

const MAX_SIGNS = 20;
const MAX_SEASONAL = 5;
const MAX_LINE_LENGTH = 500;
const USUAL_SHARE = 0.95;

interface Details extends Pick<Finding, "strength" | "seasonal" | "shared" | "confinedTo"> {
  /** More clauses for the sign's line. */
  notes?: Note[];
  threshold?: number;
  /** Its key among the present levels, if not that of its quantity and subject. */
  series?: string;
  /** It is wrong only for being near a limit, so it need not come back to where it was. */
  isOfLimit?: boolean;
}

export const nameOf = ({ service, instance }: Place): string =>
  instance && instance !== service ? `${service} (${instance})` : service;

/** "CPU 0.98 cores, up from 0.04 cores", with its chart. What is over counts for half. */
export function findingOf(
  quantity: Quantity,
  subject: Place & Series,
  { level, before, onset, over, brief }: Pick<Shift, "level" | "before" | "onset" | "over" | "brief">,
  { strength, notes = [], threshold, seasonal, series, isOfLimit, ...details }: Details,
): Finding {
  const { service, instance, namespace, times, values } = subject;
  const ended = over && { en: "though no longer", zh: "现已不再持续" };
  const { title, unit } = quantity;
  const hasNormal = !isOfLimit && onset !== undefined && Math.abs(level - before) > 0;
  const upTo = quantile(valuesWithin(subject, 0, onset ?? 0), USUAL_SHARE) || undefined;
  return {
    ...{ kind: quantity.kind, service, instance, namespace, ...details },
    strength: Number((over ? strength / 2 : strength).toFixed(2)),
    since: onset === undefined ? undefined : timeOf(onset),
    over: over || undefined,
    brief: (brief && onset !== undefined) || undefined,
    seasonal: seasonal || undefined,
    says: joined([describeChange(quantity, level, before), ...notes, ended]),
    measured: {
      series: [series ?? seriesKey(title.en, subject)],
      level,
      normal: hasNormal ? { level: before, upTo, title, unit } : undefined,
    },
    chart: chartOf(title, unit, [{ times, values, label: nameOf(subject) }], threshold),
  };
}

/** A line that gives a healthy result its figure. */
export function highest({ title, unit }: Quantity, all: (Place & Series)[]): string[] {
  const top = maxBy(all, latest);
  return top ? [`${title.en}: highest is ${nameOf(top)} at ${show[unit](latest(top))}.`] : [];
}

interface Report {
  /** Completes "No sign of …". */
  trouble: string;
  kinds: SignKind[];
  examined: (Place & Series)[];
  findings: Finding[];
  notes?: string[];
  answers?: { leftOut: { service: string }[] }[];
  /** Where the series that its findings may be of stand now. */
  present?(): Present[];
  reading?: Reading;
}

/** A service is ruled out only on enough recent data. */
export function report(scope: Scope, told: Report): ToolOutcome {
  const { reader, window, alerting, topology, names } = scope;
  const { trouble, kinds, examined, notes = [], answers = [] } = told;
  const isKnown = ({ times, values }: Series) =>
    values.filter((value, at) => !Number.isNaN(value) && (times[at] ?? 0) >= window.to - 3 * window.rateSeconds)
      .length >= (times.length > 2 ? 3 : 1);
  const worth = ({ service, strength }: Finding) => strength + Number(service === alerting) / 2;
  const placed = (finding: Finding) => {
    const { service, namespace, says } = finding;
    const where = namespace &&
      names.hasNamesakes(service) && { en: `in namespace ${namespace}`, zh: `位于命名空间 ${namespace}` };
    return where ? { ...finding, says: joined([says, where]) } : finding;
  };
  const all = told.findings.map(placed).sort((a, b) => worth(b) - worth(a));
  const findings = all.filter(({ seasonal }) => !seasonal);
  const signs = findings.slice(0, MAX_SIGNS).sort((a, b) => b.strength - a.strength);
  const habits = all.flatMap(({ seasonal, chart: _chart, ...sign }) => (seasonal ? sign : [])).slice(0, MAX_SEASONAL);
  const known = new Set([...examined.filter(isKnown), ...findings].map(({ service }) => service));
  const unknown = [...new Set(examined.map(({ service }) => service))].filter((name) => !known.has(name));

  const services = [...known].sort();
  const notServices = notServicesAmong(scope, examined).filter((name) => known.has(name));

  const among = countServices(services, notServices);
  let verdict = `No sign of ${trouble} in ${among}.`;
  if (signs.length > 0) verdict = `${counted(findings.length, "sign")} of ${trouble} among ${among}:`;
  if (known.size === 0) verdict = `Too little recent data to look for ${trouble}.`;
  const lines = [
    verdict,
    ...signs.map((sign) => `- ${nameOf(sign)}: ${sign.says.en}${sign.since ? `, since ${sign.since}` : ""}`),
    ...habits.map((sign) => `As on earlier days at this time, ${nameOf(sign)}: ${sign.says.en}`),
    ...notes,
  ];
  const leftOut = answers.flatMap((answer) => answer.leftOut).map(({ service }) => service);
  const gaps = [
    ...topology.refused,
    findings.length > MAX_SIGNS &&
      `Only the worst ${MAX_SIGNS} are shown, and ${findings.length - MAX_SIGNS} more are not; name a service to see its own.`,
    leftOut.length > 0 && `${leftOut.length} series with lesser changes were not read closely.`,
    unknown.length > 0 && `Too little recent data from ${clip(reader.redact(unknown.join(", ")), MAX_LINE_LENGTH)}.`,
  ];
  const shown = lines.map((line) => clip(reader.redact(line), MAX_LINE_LENGTH));
  return reader.ok(shown, {
    range: window,
    reading: {
      ...{ ...told.reading, examined: { kinds, services }, signs, seasonal: habits },
      ...{ notServices, unlisted: unlistedIn(findings, signs), unsettled: [...new Set(leftOut)] },
      // An alert's diagnosis has no use for these, which in a large fleet are many.
      levels: alerting ? undefined : levelsOf(told.present?.() ?? []),
    },
    gaps,
  });
}
