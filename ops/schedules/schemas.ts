import { z } from "zod";
import { DELIVERY_STATES } from "../../core/outbox/tables.ts";
import { definitionFields } from "./definition.ts";
import { ENDINGS, STAGES } from "./tables.ts";

const [text, texts] = [z.string().optional(), z.array(z.string())];
const stored = z.object({
  ...{ cron: text, every: text, at: text, timezone: z.string(), skipDates: texts, prompt: text, playbook: text },
  ...{ deliverTo: texts, sees: texts, timeout: text, agent: z.string(), owner: text, team: text },
  deliverWhen: definitionFields.deliverWhen.unwrap(),
});

export const editSchema = z
  .strictObject({
    ...stored.shape,
    ...{ cron: text.nullable(), every: text.nullable(), at: text.nullable(), timeout: text.nullable() },
    ...{ prompt: text.nullable(), playbook: text.nullable(), owner: text.nullable(), team: text.nullable() },
  })
  .partial();

export const runSchema = z.object({
  id: z.uuid().describe("Also the id of its report, once it has succeeded"),
  dueAt: z.date(),
  state: z.enum([...STAGES, ...ENDINGS]),
  late: z.boolean(),
  askedBy: z.string().nullable().describe("Who ran it by hand"),
  startedAt: z.date(),
  durationMs: z.number().nullable(),
  tokens: z.number(),
  costUsd: z.number().nullable().describe("Null where the model's price is not known"),
  costEstimated: z.boolean().describe("The price, or the count of tokens, is an estimate"),
  output: z.string().nullable(),
  error: z.string().nullable(),
  sessionId: z.uuid().nullable(),
  delivery: z.enum([...DELIVERY_STATES, "none"]).describe("The worst of its deliveries"),
  deliveries: z.array(
    z.object({ id: z.uuid(), to: z.string(), state: z.enum(DELIVERY_STATES), error: z.string().nullable() }),
  ),
});

export const scheduleSchema = stored.extend({
  id: z.uuid(),
  name: z.string(),
  state: z.enum(["active", "paused", "finished"]),
  pausedBecause: z.string().nullable(),
  inConfig: z.boolean().describe("It can be edited and deleted only in the config"),
  nextRunAt: z.date().nullable(),
  overdue: z.boolean(),
  failures: z.number().describe("In a row"),
  createdBy: z.string(),
  createdAt: z.date(),
  lastRun: runSchema.omit({ output: true }).nullable(),
});

export const timesSchema = z.array(z.object({ at: z.date(), en: z.string(), zh: z.string() }));
export const detailSchema = scheduleSchema.extend({ nextRuns: timesSchema });

export const choicesSchema = z.object({
  playbooks: texts,
  agents: texts,
  targets: texts.describe("Those that the config names, and `CHANNEL:` for a chat to follow. Empty below operator"),
  timezone: z.string().describe("The default"),
});
