import { z } from "zod";
import { tablesOf } from "../../core/config/fields.ts";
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
