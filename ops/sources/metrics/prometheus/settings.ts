import { z } from "zod";
import { tablesOf } from "../../../../core/config/fields.ts";
import { checkCredentials, httpFields } from "../../../clients/http.ts";
import { familySchema } from "../../../diagnosis/topology/family.ts";

export const prometheusSchema = z
  .strictObject({
    type: z.literal("prometheus"),
    ...httpFields,
    families: tablesOf(familySchema).describe("What metrics mean, where their names and shapes do not say"),
  })
  .superRefine(checkCredentials);

export type PrometheusSettings = z.output<typeof prometheusSchema>;
