import { z } from "zod";
import { text } from "../../../core/config/fields.ts";
import { patternText } from "../../../core/config/pattern-field.ts";
import { FAULTS, type Phrase, SYMPTOMS } from "../../../core/tools/signs.ts";

const SELECTOR = /^([A-Za-z_][\w:.-]*)(?:\{(.*)\})?$/s;

/** A metric's name, and the matchers within its braces. */
export function splitSelector(selector: string): { metric: string; match: string } {
  const [, metric = selector, match = ""] = SELECTOR.exec(selector) ?? [];
  return { metric, match: match.replace(/[\s,]+$/, "") };
}

const selector = z.string().regex(SELECTOR, `must be a metric's name, or one with matchers: 'jobs_total{lane="fast"}'`);
const labels = z.array(z.string().regex(/^[A-Za-z_][\w.]*$/, "must be a label's name"));
const kind = z.enum([...SYMPTOMS, ...FAULTS]);

const service = labels.optional().describe("The labels that name the service, first found. Default: its subject");
const level = {
  service,
  each: labels.optional().describe("Labels whose values are judged apart, such as pool"),
};

const requests = z
  .strictObject({
    shape: z.literal("requests"),
    count: selector.optional().describe("A counter of all requests. Default: the count of `duration`"),
    duration: selector.optional().describe("A histogram or summary, without _sum, _count or _bucket"),
    time: selector.optional().describe("A counter of the time that the requests of `count` took"),
    mean: selector.optional().describe("A gauge of their mean duration"),
    in_flight: selector.optional().describe("A gauge of how many are under way, which with their rate tells the mean"),
    unit: z.enum(["s", "ms", "us", "ns"]).optional().describe("Default: as the name says, or else seconds"),
    outcome: labels.optional().describe("The labels that say how a request ended, if not the usual ones"),
    failed: patternText.optional().describe("Matches a whole value of `outcome` that is a failure"),
    failures: z.array(selector).optional().describe("Counters of failed requests, where no label tells"),
    successes: selector.optional().describe("A counter of those that did not fail"),
    side: z.enum(["served", "sent"]).optional().describe("Who counts: the one that answers (default), or its caller"),
    service,
    caller: labels.optional().describe("The labels that name the caller. For `sent`, the default is its subject"),
    offers: labels.optional().describe("Labels by whose values callers know the service, such as interface"),
    kind: kind.optional().describe("The kind of fault that its failures and slowness are, such as dns"),
  })
  .refine(({ count, duration, successes, failures }) => count ?? duration ?? (failures && successes), {
    path: ["count"],
    error: "or duration is needed, or else both successes and failures",
  });

const usage = z
  .strictObject({
    shape: z.literal("usage"),
    used: selector.optional().describe("A gauge of what is in use"),
    free: selector.optional().describe("A gauge of what is left"),
    limit: selector.optional().describe("A gauge of what there is in all"),
    full: z.number().positive().optional().describe("In place of `limit`, a fixed one: 100 for a percentage"),
    kind: kind.optional().describe("Default: saturation"),
    ...level,
  })
  .refine(({ used, free, limit, full }) => (used ?? free) && [used, free, limit, full].filter(Boolean).length === 2, {
    path: ["used"],
    error: "set two of used, free and limit, or one of the first two with full",
  });

const backlog = z.strictObject({
  shape: z.literal("backlog"),
  metric: selector.describe("A gauge that is bad when it grows"),
  kind: kind.optional().describe("Default: backlog"),
  noise: z.number().positive().optional().describe("How much it may waver and mean nothing. Default: 1"),
  queue: labels.optional().describe("The labels that name the queue"),
  ...level,
});

const events = z.strictObject({
  shape: z.literal("events"),
  metric: selector.describe("A counter of something bad"),
  kind: kind.optional().describe("Default: errors"),
  ...level,
});

const health = z.strictObject({
  shape: z.literal("health"),
  metric: selector.describe("A gauge that is 0 while something is broken"),
  when: text.optional().describe("PromQL that has a series for each broken thing, in place of `metric == 0`"),
  kind: kind.optional().describe("Default: down"),
  ...level,
});

const ignored = z.strictObject({
  shape: z.literal("ignored"),
  names: patternText.describe("Matches the whole names of metrics that are not to be read"),
});

/** What one exporter's metrics mean. */
export const familySchema = z.discriminatedUnion("shape", [requests, usage, backlog, events, health, ignored]);

/** `says` puts the trouble in words, where its metric's name would not do. */
export type Family = z.output<typeof familySchema> & { says?: Phrase };
export type FamilyOf<Shape extends Family["shape"]> = Extract<Family, { shape: Shape }>;

/** A family whose metrics are there, under the names that they have there. */
export type Recognised<Shape extends Family["shape"] = Exclude<Family["shape"], "ignored">> = FamilyOf<Shape> & {
  name: string;
  by: "config" | "name" | "shape";
  /** All the metrics that it reads. */
  metrics: string[];
};
