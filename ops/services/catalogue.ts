import { z } from "zod";
import { type ConfigOf, httpUrl, tablesOf, text } from "../../core/config/fields.ts";
import type { Reading } from "../../core/tools/signs.ts";
import { type Alert, labelsOf } from "../alerts/alert.ts";
import type { Labels } from "../labels/matchers.ts";
import { type Matchable, withService } from "../labels/matchers.ts";
import { subjectOf } from "../labels/subject.ts";

const serviceSchema = z.strictObject({
  owner: text.optional().describe("The team or person, as shown on cards"),
  labels: z
    .record(z.string(), z.coerce.string())
    .optional()
    .describe("What its alerts carry; default: its name, as service, app, job or workload"),
  dependencies: z.array(text).default([]).describe("The services that it calls"),
  consumes: z.array(text).default([]).describe("The queues or topics that it reads from"),
  runbook: httpUrl.optional(),
  deliver_to: z.array(text).default([]).describe("The owners' chats, which get its incidents as well"),
  escalation: text.optional().describe("The escalation policy, unless a route names one"),
});

export const serviceSections = { services: tablesOf(serviceSchema) };

export type ServicesConfig = ConfigOf<typeof serviceSections>;
export type Service = z.output<typeof serviceSchema>;
export type Catalogue = Record<string, Service>;

export const NAMING_LABELS = ["service", "app", "job"];

/** An exporter's name is not, unless the exporter is itself the alert's `workload`. */
export const isOwnName = (name: string, workload = name): boolean =>
  [name, workload].includes(subjectOf({ service: name }).workload ?? "");

/** The service that an alert is about, which the catalogue need not know. An alert on a machine has none. */
export function serviceOf(catalogue: Catalogue, labels: Labels): string | undefined {
  const { workload } = subjectOf(labels);
  const listed = NAMING_LABELS.flatMap((label) => labels[label] || []).find(
    (name) => takesByName(entryOf(catalogue, name)) && isOwnName(name, workload),
  );
  return closestEntry(catalogue, labels) ?? listed ?? (isOnlyJob(workload, labels) ? undefined : workload);
}

const takesByName = (entry: Service | undefined) => entry !== undefined && Object.keys(entry.labels ?? {}).length === 0;

/** The one with the most `labels`, among those whose labels all fit. */
function closestEntry(catalogue: Catalogue, labels: Labels): string | undefined {
  let best: { name?: string; closeness: number } = { closeness: 0 };
  for (const [name, service] of Object.entries(catalogue)) {
    const wanted = Object.entries(service.labels ?? {});
    if (wanted.length > best.closeness && wanted.every(([label, value]) => labels[label] === value))
      best = { name, closeness: wanted.length };
  }
  return best.name;
}

/** A scrape job may hold many services or part of one, so it neither splits incidents nor picks routes unless listed. */
const isOnlyJob = (workload: string | undefined, { job, ...others }: Labels) =>
  workload !== undefined && job?.endsWith(workload) && !subjectOf(others).workload;

/** What a silence sees of an alert. */
export function matchableOf(catalogue: Catalogue, alert: Alert): Matchable {
  const labels = labelsOf(alert);
  return withService(labels, serviceOf(catalogue, labels));
}

export const entryOf = (catalogue: Catalogue, name: string | null | undefined): Service | undefined =>
  name && Object.hasOwn(catalogue, name) ? catalogue[name] : undefined;

/** Everything that the service needs, directly or not, nearest first. */
export function dependenciesOf(catalogue: Catalogue, name: string): string[] {
  const found = new Set([name]);
  for (const service of found) for (const next of entryOf(catalogue, service)?.dependencies ?? []) found.add(next);
  return [...found].slice(1);
}

/** What the catalogue adds to the graph. */
export function declaredIn(catalogue: Catalogue): Reading {
  const pairs = (key: "dependencies" | "consumes") =>
    Object.entries(catalogue).flatMap(([name, entry]) => entry[key].map((other): [string, string] => [name, other]));
  return { calls: pairs("dependencies"), consumes: pairs("consumes") };
}
