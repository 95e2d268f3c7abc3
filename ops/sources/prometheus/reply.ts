import { z } from "zod";
import { epochMs } from "../http.ts";

export interface Point {
  timeMs: number;
  /** For a native histogram, its count of observations. */
  value: number;
  /** Only a native histogram has one. */
  sum?: number;
}

export interface Series {
  labels: Record<string, string>;
  /** Oldest first. */
  points: Point[];
}

/** Prometheus spells infinity "+Inf", which `Number` reads as NaN. */
const number = z.string().transform((value) => Number(value.replace("Inf", "Infinity")));
const timeMs = z
  .number()
  .transform((seconds) => Math.round(seconds * 1000))
  .pipe(epochMs);

const sample = z.tuple([timeMs, number]).transform(([timeMs, value]): Point => ({ timeMs, value }));
const histogram = z
  .tuple([timeMs, z.object({ count: number, sum: number })])
  .transform(([timeMs, { count, sum }]): Point => ({ timeMs, value: count, sum }));

const series = z
  .object({
    metric: z.record(z.string(), z.string()).default({}),
    value: sample.optional(),
    values: z.array(sample).default([]),
    histogram: histogram.optional(),
    histograms: z.array(histogram).default([]),
  })
  .transform(
    ({ metric, value, values, histogram, histograms }): Series => ({
      labels: metric,
      points: [value, histogram, ...values, ...histograms]
        .filter((point) => point !== undefined)
        .sort((a, b) => a.timeMs - b.timeMs),
    }),
  );

const seriesList = z
  .array(series)
  .nullable()
  .transform((list) => list ?? []);

export const successReply = z.object({
  status: z.literal("success"),
  data: z.discriminatedUnion("resultType", [
    z.object({ resultType: z.literal("vector"), result: seriesList }),
    z.object({ resultType: z.literal("matrix"), result: seriesList }),
    z.object({ resultType: z.literal("scalar"), result: sample }),
    z.object({ resultType: z.literal("string"), result: z.tuple([timeMs, z.string()]) }),
  ]),
  warnings: z.array(z.string()).default([]),
  infos: z.array(z.string()).default([]),
});

export type SuccessReply = z.output<typeof successReply>;

export const errorReply = z.object({ status: z.literal("error"), errorType: z.string().optional(), error: z.string() });
