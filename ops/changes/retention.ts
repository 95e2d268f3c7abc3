import { sql } from "drizzle-orm";
import { byAge, type RetentionRules } from "../../core/retention/policy.ts";
import { changes } from "./tables.ts";

/** A change of the day before a live incident may be its cause. */
const precedesLiveIncidents = sql`${changes.at} < (
  select coalesce(min(started_at) - interval '1 day', 'infinity') from incidents where status in ('open', 'acknowledged'))`;

export const changesRetention: RetentionRules = {
  sweep: { ofIncidents: [byAge("incidents", changes.at, precedesLiveIncidents)] },
};
