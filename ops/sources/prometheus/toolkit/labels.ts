export type Labels = Record<string, string>;

/** The first of these that a series has names its service. */
export const SERVICE_LABELS = ["service", "app", "application", "container", "job"];

/** For `sum by (…)`: keeps what `serviceOf` reads. */
export const BY_SERVICE = SERVICE_LABELS.join(", ");
/** For `sum by (…)`: keeps what `serviceOf` and `instanceOf` read. */
export const BY_INSTANCE = `${BY_SERVICE}, pod, instance`;

export const firstLabel = (labels: Labels, names: readonly string[]): string | undefined =>
  names.map((name) => labels[name]).find(Boolean);

/** A container's `instance` is its node, so the pod says more. */
export const instanceOf = (labels: Labels): string | undefined => firstLabel(labels, ["pod", "instance"]);

export const serviceOf = (labels: Labels): string =>
  firstLabel(labels, SERVICE_LABELS) ?? instanceOf(labels) ?? "unknown";

/** A PromQL string, with its quotes, that holds exactly this text. */
export const quote = (value: string): string => JSON.stringify(value);

/** A regular expression that matches exactly this text. It still needs `quote`. */
export const escapeRegex = (value: string): string => value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Keeps one service's series of an expression, which must have kept the labels of `BY_SERVICE`. */
export function ofService(expression: string, service: string | undefined): string {
  if (service === undefined) return expression;
  const joined = `label_join(${expression}, "owner", ";", ${SERVICE_LABELS.map(quote).join(", ")})`;
  const wanted = `label_replace(vector(1), "owner", ${quote(service.replaceAll("$", () => "$$"))}, "", "")`;
  return `label_replace(${joined}, "owner", "$1", "owner", ";*([^;]*).*") and on (owner) ${wanted}`;
}
