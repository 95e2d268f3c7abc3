import { splitSelector } from "../../../../diagnosis/topology/family.ts";
import { INSTANCE_LABELS, SUBJECT_LABELS } from "../../../../labels/subject.ts";

export type Labels = Record<string, string>;

/** VictoriaMetrics refuses a query of more than 16 KiB. */
export const LONGEST_QUERY = 16_000;

export const WORKLOAD_LABELS = SUBJECT_LABELS.filter((label) => !INSTANCE_LABELS.includes(label));

/** For `sum by (…)`: keeps all that `subjectOf` reads. */
export const BY_INSTANCE = SUBJECT_LABELS.join(", ");
/** For `sum by (…)`: puts a service's copies together, where more than its pods' names say which it is. */
export const BY_SERVICE = WORKLOAD_LABELS.join(", ");

export const firstLabel = (labels: Labels, names: readonly string[]): string | undefined =>
  names.map((name) => labels[name]).find(Boolean);

export const without = (labels: Labels, names: readonly unknown[]): Labels =>
  Object.fromEntries(Object.entries(labels).filter(([name]) => !names.includes(name)));

/** A PromQL string, with its quotes, that holds exactly this text. */
export const quote = (value: string): string => JSON.stringify(value);

/** A regular expression that matches exactly this text. It still needs `quote`. */
export const escapeRegex = (value: string): string => value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Spares Prometheus the sending of series that cannot be a service's. Its reader leaves out the rest. */
export function ofService(expression: string, service: string | undefined): string {
  if (service === undefined) return expression;
  const joined = `label_join(${expression}, "owner", ";", ${SUBJECT_LABELS.map(quote).join(", ")})`;
  const marked = `label_replace(${joined}, "owner", "wanted", "owner", ${quote(`(?s).*${escapeRegex(service)}.*`)})`;
  return `${marked} and on (owner) label_replace(vector(1), "owner", "wanted", "", "")`;
}

/** An older Prometheus has no way to write any other name. */
export const isPlainName = (name: string): boolean => /^[A-Za-z_][\w:]*$/.test(name);

/** A family's selector in PromQL, with `$match` where a reader may put more matchers. */
export function select(selector: string): string {
  const { metric, match } = splitSelector(selector);
  const [name, named] = isPlainName(metric) ? [metric, ""] : ["", `__name__=${quote(metric)}`];
  return `${name}{${[named, match, "$match"].filter(Boolean).join(", ")}}`;
}

/** Fills in `$by`, the grouping; `$rate`, the range of a rate; and `$match`. */
export function fill(template: string, { by = "", rateSeconds = 0, match = "" }): string {
  const parts: Record<string, string> = { $by: by, $rate: `${rateSeconds}s`, $match: match };
  const bare = match ? template : template.replace(/\{\$match\}|, \$match/g, "");
  return bare.replace(/\$(by|rate|match)\b/g, (part) => parts[part] ?? part);
}
