import type { Chart, Phrase, Reading, Sign, SignKind } from "../../../../core/signs.ts";
import { clip } from "../../../../core/text.ts";
import type { ToolOutcome } from "../../../../core/tool.ts";
import type { Series } from "../../../analysis/series.ts";
import { maxBy } from "../../../analysis/stats.ts";
import { counted } from "../../host/readings.ts";
import { chartOf } from "../toolkit/chart.ts";
import { timeOf } from "../toolkit/reader.ts";
import { show } from "./figures.ts";
import { latest, type Rise } from "./rise.ts";
import { nameOf, type Scope, type Subject } from "./scope.ts";

export type Finding = Sign & { chart?: Chart };

export interface Quantity {
  kind: SignKind;
  title: Phrase;
  unit: Chart["unit"];
}

const MAX_SIGNS = 20;
const MAX_LINE_LENGTH = 500;

interface Details {
  strength: number;
  /** More clauses for the sign's line. */
  notes?: (Phrase | false | undefined)[];
  threshold?: number;
}

/** "CPU 0.98 cores, up from 0.04 cores", with its chart. What is over counts for half. */
export function findingOf(
  { kind, title, unit }: Quantity,
  subject: Subject & Series,
  { level, before, onset, over }: Omit<Rise, "from" | "to">,
  { strength, notes = [], threshold }: Details,
): Finding {
  const [now, then] = [show[unit](level), show[unit](before || 0)];
  let past = { en: `${level > before ? "up" : "down"} from ${then}`, zh: `此前为 ${then}` };
  if (now === then) past = { en: "as before", zh: "与此前相同" };
  if (Number.isNaN(before)) past = { en: "with no earlier data", zh: "此前没有数据" };
  const clauses = [
    { en: `${title.en} ${now}`, zh: `${title.zh} ${now}` },
    past,
    ...notes,
    over && { en: "though no longer", zh: "现已不再持续" },
  ].flatMap((clause) => clause || []);
  return {
    kind,
    service: subject.service,
    instance: subject.instance,
    strength: Number((over ? strength / 2 : strength).toFixed(2)),
    since: onset === undefined ? undefined : timeOf(onset),
    over: over || undefined,
    says: { en: clauses.map(({ en }) => en).join(", "), zh: clauses.map(({ zh }) => zh).join("，") },
    chart: chartOf(title, unit, [{ ...subject, label: nameOf(subject) }], threshold),
  };
}

/** A line that gives a healthy result its figure. */
export function highest({ title, unit }: Quantity, all: (Subject & Series)[]): string[] {
  const top = maxBy(all, latest);
  return top ? [`${title.en}: highest is ${nameOf(top)} at ${show[unit](latest(top))}.`] : [];
}

interface Report {
  /** Completes "No sign of …". */
  trouble: string;
  kinds: SignKind[];
  examined: (Subject & Series)[];
  findings: Finding[];
  notes?: string[];
  calls?: Reading["calls"];
}

/** A service is ruled out only on enough recent data. */
export function report(
  { reader, window }: Scope,
  { trouble, kinds, examined, findings, notes = [], calls }: Report,
): ToolOutcome {
  const isKnown = ({ times, values }: Series) =>
    values.filter((value, at) => !Number.isNaN(value) && (times[at] ?? 0) >= window.to - 3 * window.rateSeconds)
      .length >= 3;
  const services = [...new Set([...examined.filter(isKnown), ...findings].map(({ service }) => service))].sort();
  const unknown = [...new Set(examined.map(({ service }) => service))].filter((name) => !services.includes(name));
  const signs = findings.toSorted((a, b) => b.strength - a.strength).slice(0, MAX_SIGNS);

  const among = counted(services.length, "service");
  let verdict = `No sign of ${trouble} in ${among}.`;
  if (signs.length > 0) verdict = `${counted(findings.length, "sign")} of ${trouble} among ${among}:`;
  if (services.length === 0) verdict = `Too little recent data to look for ${trouble}.`;
  const lines = signs.map((sign) => `- ${nameOf(sign)}: ${sign.says.en}${sign.since ? `, since ${sign.since}` : ""}`);
  const partial = [
    findings.length > MAX_SIGNS && `Only the worst ${MAX_SIGNS} are shown; name a service to see its own.`,
    unknown.length > 0 && `Too little recent data from ${clip(reader.redact(unknown.join(", ")), MAX_LINE_LENGTH)}.`,
  ];
  return reader.ok([verdict, ...lines, ...notes].map((line) => clip(reader.redact(line), MAX_LINE_LENGTH)).join("\n"), {
    range: window,
    reading: { examined: { kinds, services }, signs, calls },
    partial: partial.filter(Boolean).join(" "),
  });
}
