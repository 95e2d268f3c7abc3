import { z } from "zod";
import { parseJson } from "../../../../core/util/json.ts";
import { clip } from "../../../../core/util/text.ts";
import { offThread } from "../../../analysis/threads.ts";
import { LATEST_MS } from "../../../clients/http.ts";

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

type Raw<Value> = [seconds: number, value: Value];
type Histogram = { count: string; sum: string };

/** A schema for each of a million samples would take seconds. */
const rawList = <Value>(isValue: (value: Partial<Histogram> | undefined) => boolean) =>
  z.custom<Raw<Value>[]>(
    (list) => Array.isArray(list) && list.every((raw) => Array.isArray(raw) && isTime(raw[0]) && isValue(raw[1])),
  );
const isTime = (seconds: unknown) => typeof seconds === "number" && seconds >= 0 && seconds * 1000 <= LATEST_MS;
const samples = rawList<string>((value) => typeof value === "string");
const histograms = rawList<Histogram>((value) => typeof value?.count === "string" && typeof value.sum === "string");
const single = <Value>(list: z.ZodType<Raw<Value>[]>) => z.preprocess((raw) => (raw === undefined ? [] : [raw]), list);

/** Prometheus spells infinity "+Inf", which `Number` reads as NaN. */
const numberOf = (value: string) => Number(value.endsWith("Inf") ? `${value}inity` : value);
const pointOf = ([seconds, value]: Raw<string | Histogram>): Point => {
  const timeMs = Math.round(seconds * 1000);
  if (typeof value === "string") return { timeMs, value: numberOf(value) };
  return { timeMs, value: numberOf(value.count), sum: numberOf(value.sum) };
};
const sample = z.tuple([z.number().refine(isTime), z.string()]);

const series = z
  .object({
    metric: z.record(z.string(), z.string()).default({}),
    value: single(samples).default([]),
    values: samples.default([]),
    histogram: single(histograms).default([]),
    histograms: histograms.default([]),
  })
  .transform(
    ({ metric, value, values, histogram, histograms }): Series => ({
      labels: metric,
      points: [...value, ...histogram, ...values, ...histograms].map(pointOf).sort((a, b) => a.timeMs - b.timeMs),
    }),
  );

const seriesList = z
  .array(series)
  .nullable()
  .transform((list) => list ?? []);

const notes = z
  .array(z.string())
  .nullish()
  .transform((list) => list ?? []);

const successReply = z.object({
  status: z.literal("success"),
  data: z.discriminatedUnion("resultType", [
    z.object({ resultType: z.literal("vector"), result: seriesList }),
    z.object({ resultType: z.literal("matrix"), result: seriesList }),
    z.object({ resultType: z.literal("scalar"), result: sample.transform(pointOf) }),
    z.object({ resultType: z.literal("string"), result: sample }),
  ]),
  warnings: notes,
  infos: notes,
  /** A VictoriaMetrics cluster says so in place of a warning. */
  isPartial: z.boolean().nullish(),
});

export type SuccessReply = z.output<typeof successReply>;

export interface Success<Data> extends Omit<SuccessReply, "data" | "isPartial"> {
  data: Data;
}

/** The engine's remarks on a query begin alike. Any other warning is from a store, as when Thanos cannot reach one. */
export const meansMissingData = (warning: string): boolean => !warning.startsWith("PromQL ");

export const describeWarnings = (warnings: string[]): string =>
  `Prometheus warns that this may be incomplete: ${clip(warnings.join("; "), 1000)}`;

/** Undefined for anything but a query's result. */
export function parseReply<Data>(
  body: string,
  digest: (data: SuccessReply["data"]) => Data,
): Success<Data> | undefined {
  const reply = successReply.safeParse(parseJson(body)).data;
  if (!reply) return undefined;
  const { data, warnings, infos, isPartial } = reply;
  // Some versions send mere hints as warnings.
  const hints = warnings.filter((warning) => warning.startsWith("PromQL info"));
  const partial = isPartial ? ["some of its storage nodes did not answer (isPartial)"] : [];
  return {
    status: "success",
    data: digest(data),
    warnings: [...partial, ...warnings.filter((warning) => !hints.includes(warning))],
    infos: [...infos, ...hints],
  };
}

/** The times that were asked for, in Unix seconds. */
export interface Grid {
  from: number;
  step: number;
  length: number;
}

/** Each series with a value at every step, so that they line up. Gaps and infinities are NaN. */
export function alignReply({ body, grid }: { body: string; grid?: Grid }) {
  return parseReply(body, (data) => {
    if (data.resultType === "string") return [];
    const found = data.resultType === "scalar" ? [{ labels: {}, points: [data.result] }] : data.result;
    return found.map(({ labels, points }) => {
      const values = Array.from({ length: grid?.length ?? 1 }, () => Number.NaN);
      for (const { timeMs, value } of points) {
        const at = grid ? Math.round((timeMs / 1000 - grid.from) / grid.step) : 0;
        if (at in values) values[at] = Number.isFinite(value) ? value : Number.NaN;
      }
      return { labels, values };
    });
  });
}

const alignOffThread = offThread(import.meta.url, alignReply);
/** Less than this is parsed sooner than it is handed to another thread. */
const SHORT_REPLY = 16_000;

export const readAligned = async (reply: Parameters<typeof alignReply>[0]) =>
  reply.body.length < SHORT_REPLY ? alignReply(reply) : alignOffThread(reply);

export const errorReply = z.object({ status: z.literal("error"), errorType: z.string().optional(), error: z.string() });
