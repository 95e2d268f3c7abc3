import { z } from "zod";
import { checkCredentials, httpFields } from "../http.ts";

export const prometheusSchema = z
  .strictObject({ type: z.literal("prometheus"), ...httpFields })
  .superRefine(checkCredentials);

export type PrometheusSettings = z.output<typeof prometheusSchema>;
