import { and, desc, inArray } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import type { Catalogue } from "../../services/catalogue.ts";
import { incidents, isUnresolved } from "../tables.ts";

/** The catalogue, with what depends on each service and the numbers of its incidents that are not over. */
export async function listServices(db: Db, catalogue: Catalogue) {
  const entries = Object.entries(catalogue);
  const live = await db
    .select({ id: incidents.id, service: incidents.service })
    .from(incidents)
    .where(and(isUnresolved, inArray(incidents.service, Object.keys(catalogue))))
    .orderBy(desc(incidents.id));
  return entries.map(([name, { owner = null, runbook = null, labels = {}, dependencies, consumes }]) => ({
    ...{ name, owner, runbook, labels, dependencies, consumes },
    dependents: entries.filter(([, other]) => other.dependencies.includes(name)).map(([other]) => other),
    liveIncidents: live.filter(({ service }) => service === name).map(({ id }) => id),
  }));
}
