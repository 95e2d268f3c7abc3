import { z } from "zod";
import { SEVERITIES } from "../chat/message.ts";
import { ROLES } from "../chat/roles.ts";

// An `id` makes a schema a named component of /openapi.json.

export const roleSchema = z.enum(ROLES).meta({ id: "Role" });

export const actorSchema = z
  .object({
    id: z.string().describe("Such as person:alice, slack:U024, key:ID or system:alert"),
    name: z.string(),
    role: roleSchema,
    person: z.string().optional().describe("For whom a key was made"),
  })
  .meta({ id: "Actor" });

export const addressSchema = z
  .object({ channel: z.string(), chat: z.string(), thread: z.string().optional() })
  .meta({ id: "Address" });

export const accountSchema = z.object({ channel: z.string(), user: z.string() }).meta({ id: "Account" });

export const messageKindSchema = z
  .enum(["answer", "relay", "alert", "findings", "recovery", "approval", "report", "notice"])
  .meta({ id: "MessageKind" });

export const cardSchema = z
  .object({
    title: z.string(),
    severity: z.enum(SEVERITIES).optional(),
    fields: z.array(z.object({ label: z.string(), value: z.string() })).optional(),
    table: z.object({ columns: z.array(z.string()), rows: z.array(z.array(z.string())) }).optional(),
    actions: z
      .array(z.object({ label: z.string(), command: z.string(), style: z.enum(["primary", "danger"]).optional() }))
      .optional(),
  })
  .meta({ id: "Card", description: "Every string in it is plain text" });

export const imageSchema = z.object({ fileId: z.string(), alt: z.string() }).meta({ id: "Image" });

export const jsonObject = z.record(z.string(), z.unknown());

const evidenceSchema = z.object({
  text: z.string(),
  query: z.string().describe("The query or command behind it"),
  range: z.object({ from: z.string(), to: z.string() }).optional(),
  partial: z.string().optional().describe("What is missing from it"),
});

const host = z.string().optional();

export const outcomeSchema = z
  .discriminatedUnion("status", [
    z.object({ status: z.literal("ok"), evidence: evidenceSchema.extend({ reading: z.unknown().optional() }), host }),
    z.object({ status: z.literal("empty"), searched: z.string(), host }),
    z.object({
      status: z.enum(["failed", "unknown", "refused", "waiting"]),
      reason: z.string(),
      tryInstead: z.string().optional(),
      fault: z.enum(["arguments", "request"]).optional(),
      host,
    }),
  ])
  .meta({ id: "ToolOutcome" });

export const spendSchema = z
  .object({
    calls: z.number(),
    tokens: z.number(),
    inputTokens: z.number(),
    cachedTokens: z.number(),
    outputTokens: z.number(),
    usd: z.number().describe("Leaves out the unpriced calls"),
    unpricedCalls: z.number(),
    estimatedCalls: z.number().describe("Those whose tokens or price are an estimate"),
  })
  .meta({ id: "Spend" });

export const mirrorLineSchema = z
  .looseObject({
    seq: z.int(),
    at: z.string().meta({ format: "date-time" }),
    type: z.string().describe("Such as message.in, model.replied, tool.finished or record.changed"),
    sessionId: z.string().optional(),
    traceId: z.string().optional(),
    ...z
      .object({
        id: z.string(),
        runId: z.string(),
        actor: actorSchema,
        by: actorSchema,
        from: addressSchema.extend({ ref: z.string().optional() }),
        to: addressSchema,
        kind: z.string(),
        change: z.string(),
        text: z.string(),
        card: cardSchema,
        image: imageSchema,
        agent: z.string(),
        model: z.string(),
        inputTokens: z.number(),
        outputTokens: z.number(),
        costUsd: z.number(),
        costEstimated: z.boolean(),
        durationMs: z.number(),
        tool: z.string(),
        args: jsonObject,
        outcome: outcomeSchema,
        state: z.string(),
        reason: z.string(),
        error: z.string(),
      })
      .partial().shape,
  })
  .meta({ id: "MirrorLine", description: "Which fields it has depends on its type" });

export const errorSchema = z
  .object({ error: z.object({ message: z.string(), type: z.string(), code: z.string() }) })
  .meta({ id: "ApiError" });

export const checkSchema = z
  .object({ result: z.enum(["ok", "failed", "unchecked"]), detail: z.string() })
  .meta({ id: "Check" });

export const numberedSchema = evidenceSchema
  .extend({ number: z.int(), tool: z.string(), createdAt: z.date() })
  .meta({ id: "Evidence" });
