import { z } from "zod";
import { CONFIDENCES } from "./ranking/standing.ts";

const time = z.string().meta({ format: "date-time" });

const chartSchema = z
  .object({
    title: z.string(),
    unit: z.enum(["ratio", "bytes", "seconds", "per_second", "cores", "number"]),
    lines: z.array(
      z.object({
        label: z.string(),
        times: z.array(z.number()).describe("Unix seconds"),
        values: z.array(z.number().nullable()),
      }),
    ),
    threshold: z.number().optional(),
    onset: time.optional(),
    changedAt: z.array(time).describe("When the service was deployed or otherwise changed"),
  })
  .meta({ id: "MetricChart" });

const causeSchema = z.object({
  service: z.string(),
  kind: z.string(),
  says: z.string(),
  since: time.optional(),
  evidence: z.array(z.int()),
});

export const conclusionSchema = z
  .object({
    at: z.date(),
    cause: causeSchema.optional().describe("Absent when the checks were inconclusive"),
    also: z.array(causeSchema).optional().describe("Other faults at the same time, which the cause does not explain"),
    confidence: z.enum(CONFIDENCES).optional().describe("Absent from what an earlier release stored"),
    caveat: z.string().optional().describe("Markdown. Why the cause is uncertain or unknown"),
    nextStep: z.string().optional(),
    chart: chartSchema.optional(),
    report: z.string().describe("Markdown. The findings in full"),
  })
  .meta({ id: "Conclusion" });

/** The findings in one language, as they are stored. */
export type Conclusion = Omit<z.output<typeof conclusionSchema>, "at">;
