import { LineCounter, parseAllDocuments } from "yaml";
import { z } from "zod";
import { dotted, valueAt } from "../../../core/config/table.ts";
import { describeError, UsageError } from "../../../core/util/errors.ts";

// Every scalar is read as the text that was written, as Alertmanager reads it: `code: 1.10` is not the number 1.1.

const text = z
  .string("must be text")
  .nullish()
  .transform((value) => value ?? "");
const givenList = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item, "must be a list")
    .nullish()
    .transform((items) => items ?? undefined);
const list = <Item extends z.ZodType>(item: Item) => givenList(item).transform((items) => items ?? []);
const pairs = z
  .record(z.string(), text, "must be a map of labels to values")
  .nullish()
  .transform((values) => Object.entries(values ?? {}));

const YES = /^(true|yes|y|on)$/i;
const flag = text
  .refine((word) => YES.test(word) || /^(false|no|n|off|)$/i.test(word), "must be true or false")
  .transform((word) => YES.test(word));

const routeKeys = {
  receiver: text,
  match: pairs,
  match_re: pairs,
  matchers: list(text),
  continue: flag,
  group_by: givenList(text),
  mute_time_intervals: list(text),
  active_time_intervals: list(text),
};

export type Route = z.output<z.ZodObject<typeof routeKeys>> & { routes: Route[] };

const route: z.ZodType<Route> = z.looseObject({ ...routeKeys, routes: list(z.lazy(() => route)) }, "must be a route");

const inhibitRule = z.looseObject({
  name: text,
  ...{ source_match: pairs, source_match_re: pairs, source_matchers: list(text) },
  ...{ target_match: pairs, target_match_re: pairs, target_matchers: list(text) },
  equal: list(text),
});

const period = z.strictObject({
  times: givenList(z.object({ start_time: text, end_time: text })),
  ...{ weekdays: givenList(text), days_of_month: givenList(text), months: givenList(text), years: givenList(text) },
  location: text,
});

const interval = z.object({ name: text, time_intervals: list(period.nullable()) });

const fileSchema = z.looseObject({
  global: z.record(z.string(), z.unknown()).nullish(),
  route,
  receivers: list(z.looseObject({ name: text })),
  inhibit_rules: list(inhibitRule),
  time_intervals: list(interval),
  mute_time_intervals: list(interval),
});

export type AlertmanagerFile = z.output<typeof fileSchema>;

/** The keys that it has, beyond those that are read. */
export const otherKeysOf = {
  file: (file: AlertmanagerFile) => Object.keys(file).filter((key) => !Object.hasOwn(fileSchema.shape, key)),
  route: (one: Route) => Object.keys(one).filter((key) => key !== "routes" && !Object.hasOwn(routeKeys, key)),
  rule: (rule: object) => Object.keys(rule).filter((key) => !Object.hasOwn(inhibitRule.shape, key)),
};

function documentsIn(yaml: string, name: string): unknown[] {
  const lineCounter = new LineCounter();
  // A pretty error quotes the line, which may hold a secret.
  const options = { schema: "failsafe", merge: true, prettyErrors: false, logLevel: "silent", lineCounter } as const;
  return parseAllDocuments(yaml, { ...options, customTags: ["null"] }).map((document) => {
    const [error] = document.errors;
    const refuse = (place: string, why: string) => new UsageError(`${place}: is not valid YAML (${why}). Correct it.`);
    if (error) throw refuse(`${name}:${lineCounter.linePos(error.pos[0]).line}`, error.message);
    try {
      return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 10_000 }) ?? null));
    } catch (cause) {
      throw refuse(name, describeError(cause).split("\n")[0] ?? "");
    }
  });
}

/** Where Helm's values, a Secret and a ConfigMap keep it. */
const WRAPPERS = [
  ["config"],
  ...["config", "stringConfig"].flatMap((key) => [
    ["alertmanager", key],
    ["kube-prometheus-stack", "alertmanager", key],
  ]),
  ...["stringData", "data"].flatMap((key) => ["yaml", "yml"].map((ending) => [key, `alertmanager.${ending}`])),
];

function unwrapped(document: unknown, name: string): unknown[] {
  return WRAPPERS.flatMap((path) => {
    const inner = valueAt(document, path);
    if (typeof inner !== "string") return [inner];
    const isEncoded = path[0] === "data" && valueAt(document, ["kind"]) === "Secret";
    return documentsIn(isEncoded ? Buffer.from(inner, "base64").toString() : inner, `${name} (${dotted(path)})`);
  });
}

export function readAlertmanagerFile(yaml: string, name: string): AlertmanagerFile {
  const found = documentsIn(yaml, name)
    .flatMap((document) => [document, ...unwrapped(document, name)])
    .find((candidate) => valueAt(candidate, ["route"]));
  if (!found)
    throw new UsageError(
      `${name} has no route. Give Alertmanager's own config, as \`amtool config show\` prints it, or the Helm values or Secret that hold it.`,
    );
  const { data, error } = fileSchema.safeParse(found);
  if (data) return data;
  const problems = error.issues.slice(0, 10).map(({ path, message }) => `${dotted(path.map(String))}: ${message}`);
  throw new UsageError([`${name} is not a valid Alertmanager config:`, ...problems].join("\n  "));
}
