import { pointsOf, type Series, valuesOf } from "../../../analysis/series.ts";
import { median } from "../../../analysis/stats.ts";
import { BY_INSTANCE, firstLabel, instanceOf, type Labels, ofService, serviceOf } from "../toolkit/labels.ts";
import type { Window } from "../toolkit/window.ts";
import { RESOURCES, type ResourceConvention } from "./conventions.ts";
import { nameOf, type Scope, type Subject } from "./scope.ts";

export interface Measured extends Series, Subject {
  host: boolean;
  mountpoint?: string;
}

/** One series for each instance, or for each of its file systems. */
export async function readResource(scope: Scope, resource: keyof typeof RESOURCES): Promise<Measured[]> {
  const conventions: ResourceConvention[] = RESOURCES[resource];
  const found = new Map<string, Measured>();
  for (const one of (await Promise.all(conventions.map((convention) => read(scope, convention)))).flat()) {
    const key = `${nameOf(one)} ${one.host} ${one.mountpoint}`;
    if (!found.has(key)) found.set(key, one);
  }
  return [...found.values()];
}

export const sameInstance = (one: Measured) => (other: Measured) =>
  one.service === other.service && one.instance === other.instance && one.host === other.host;

async function read({ reader, window, service }: Scope, convention: ResourceConvention): Promise<Measured[]> {
  const host = convention.host ?? false;
  const query = convention.query.replaceAll("$by", BY_INSTANCE).replaceAll("$rate", `${window.rateSeconds}s`);
  const found = await reader.range(host ? query : ofService(query, service), window);
  return found
    .map(({ labels, ...series }) => ({
      ...series,
      service: host ? ownerOfHost(labels) : serviceOf(labels),
      instance: host ? labels.instance : instanceOf(labels),
      mountpoint: labels.mountpoint,
      host,
    }))
    .filter((one) => service === undefined || one.service === service);
}

/** The job of a machine's metrics names the exporter, which is never the one at fault. */
const ownerOfHost = (labels: Labels): string =>
  firstLabel(labels, ["service", "app", "application"]) ?? labels.instance?.replace(/:\d+$/, "") ?? serviceOf(labels);

/** The normal level of a service's instances; NaN if none has a past. */
export function usualAmong(all: Measured[], { service, host }: Measured, { normalUntil }: Window): number {
  const siblings = all.filter((other) => other.service === service && other.host === host);
  return median(valuesOf(siblings.flatMap(pointsOf).filter(({ time }) => time < normalUntil)));
}
