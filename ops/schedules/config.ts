import { z } from "zod";
import { type ConfigOf, tablesOf } from "../../core/config/fields.ts";
import type { IncidentSettings } from "../incidents/config.ts";
import { checkTiming, checkWork, definitionFields } from "./definition.ts";

const { skipDates, deliverTo, deliverWhen, ...alike } = definitionFields;

export const scheduleSections = {
  schedules: tablesOf(
    z
      .strictObject({ ...alike, skip_dates: skipDates, deliver_to: deliverTo, deliver_when: deliverWhen })
      .superRefine(checkTiming)
      .superRefine(checkWork),
  ),
};

export type SchedulesConfig = ConfigOf<typeof scheduleSections> & IncidentSettings;
