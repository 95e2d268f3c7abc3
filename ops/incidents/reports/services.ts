import { desc } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import { type Catalogue, callersIn } from "../../services/catalogue.ts";
import { incidents, isUnresolved } from "../tables.ts";

/** The catalogue, with what depends on each service and the numbers of its incidents that are not over. */
export async function listServices(db: Db, catalogue: Catalogue) {
  const live = await db
    .select({ id: incidents.id, service: incidents.service })
    .from(incidents)
    .where(isUnresolved)
    .orderBy(desc(incidents.id));
  const entries = Object.entries(catalogue);
  return entries.map(([name, { owner = null, runbook = null, labels = {}, dependencies, consumes }]) => ({
    ...{ name, owner, runbook, labels, dependencies, consumes },
    dependents: callersIn(catalogue).get(name) ?? [],
    liveIncidents: live.filter(({ service }) => service === name).map(({ id }) => id),
  }));
}
