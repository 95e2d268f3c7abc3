import { z } from "zod";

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

export const conclusionSchema = z
  .object({
    at: z.date(),
    cause: z
      .object({
        service: z.string(),
        kind: z.string(),
        says: z.string(),
        since: time.optional(),
        evidence: z.array(z.int()),
      })
      .optional()
      .describe("Absent when the checks were inconclusive"),
    caveat: z.string().optional().describe("Markdown. Why the cause is uncertain or unknown"),
    nextStep: z.string().optional(),
    chart: chartSchema.optional(),
    report: z.string().describe("Markdown. The findings in full"),
  })
  .meta({ id: "Conclusion" });
