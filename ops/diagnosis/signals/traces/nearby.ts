import type { Bounds } from "../../../../core/tools/signs.ts";
import { groupBy } from "../../../../core/util/collections.ts";
import { isElsewhere, isInOtherNamespace } from "../../../labels/subject.ts";
import type { Alerted } from "../../topology/alert-argument.ts";

type Located = Bounds & { service: string };

/** Tells what may bear on the alert from what is elsewhere, or is a namesake of something among `all` that is nearer. */
export function nearTo(alert: Alerted = {}, all: Located[]): (thing: Located) => boolean {
  const atHome = all.filter((thing) => thing.namespace === alert.namespace && !isElsewhere(thing, alert));
  const taken = new Set([alert.service, ...atHome.map(({ service }) => service)]);
  return (thing) => !isElsewhere(thing, alert) && !(isInOtherNamespace(thing, alert) && taken.has(thing.service));
}

/** Each service's bounds, as far as all that was seen of it agrees. */
export function boundsByService(all: Located[]): Map<string, Bounds> {
  return new Map(
    groupBy(all, ({ service }) => service).map((own) => {
      const agreed = (key: keyof Bounds) =>
        own.every((one) => one[key] === own[0]?.[key]) ? own[0]?.[key] : undefined;
      const bounds = {
        region: agreed("region"),
        cluster: agreed("cluster"),
        environment: agreed("environment"),
        namespace: agreed("namespace"),
      };
      return [own[0]?.service ?? "", bounds];
    }),
  );
}
