import { sql } from "drizzle-orm";
import { isBefore, isIn, type RetentionRules } from "../../../core/retention/policy.ts";
import { goWithIncident } from "../../incidents/retention.ts";
import { causes, lessons, lessonVersions } from "./tables.ts";
export const learningRetention: RetentionRules = {
  sweep: { ofIncidents: goWithIncident(causes) },
  kept: { madeByPeople: [lessons, lessonVersions] },
  holdsIncident: (id, oldBefore) => sql`(${isIn(lessons.incidentId, id)}
    or exists (select from causes where incident_id = ${id} and not ${isBefore(causes.confirmedAt, oldBefore)}))`,
};
