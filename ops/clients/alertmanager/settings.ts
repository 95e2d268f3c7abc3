import { z } from "zod";
import { text } from "../../../core/config/fields.ts";
import { checkCredentials, httpFields } from "../http.ts";
import type { Named } from "../settings.ts";

export const alertmanagerSchema = z
  .strictObject({
    type: z.literal("alertmanager"),
    ...httpFields,
    alert_sources: z
      .array(text)
      .optional()
      .describe("The alert sources that it posts to. Default: the one of the same name, or the only one of its type"),
  })
  .superRefine(checkCredentials);

export type AlertmanagerSettings = z.output<typeof alertmanagerSchema>;
export type Alertmanager = Named<AlertmanagerSettings>;
