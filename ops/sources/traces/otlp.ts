import { z } from "zod";
import { maxBy } from "../../analysis/stats.ts";
import { grouped } from "../logs/survey.ts";
import { durationMs } from "./blame.ts";
import type { Span, Trace } from "./store.ts";

/** Hex in newer servers and base64 in older ones, where its length always calls for padding. */
const id = z.string().transform((text) => (text.endsWith("=") ? Buffer.from(text, "base64").toString("hex") : text));
const time = z.coerce.number().transform((ns) => ns / 1e6);
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);
const attributes = listOf(
  z.object({ key: z.string(), value: z.object({ stringValue: z.string().optional() }).optional() }),
).transform((list) => new Map(list.map(({ key, value }) => [key, value?.stringValue])));
const enumValue = z.union([z.string(), z.number()]).optional();

const span = z.object({
  traceId: id,
  spanId: id,
  parentSpanId: id.optional(),
  name: z.string().default(""),
  kind: enumValue,
  startTimeUnixNano: time,
  endTimeUnixNano: time.optional(),
  attributes,
  events: listOf(z.object({ attributes })),
  status: z.object({ code: enumValue, message: z.string().optional() }).default({}),
});
const scopes = listOf(z.object({ spans: listOf(span) }));

/** OpenTelemetry's spans as JSON, which both Jaeger and Tempo send. */
export const resourceSpans = listOf(
  z.object({ resource: z.object({ attributes }).optional(), scopeSpans: scopes, instrumentationLibrarySpans: scopes }),
);

const PEER_KEYS = ["peer.service", "service.peer.name", "db.system.name", "db.system", "server.address"];

export function tracesOf(resources: z.output<typeof resourceSpans>): Trace[] {
  const spans = resources.flatMap(({ resource, scopeSpans, instrumentationLibrarySpans }) => {
    const service = resource?.attributes.get("service.name") ?? "unknown";
    const own = [...scopeSpans, ...instrumentationLibrarySpans].flatMap((scope) => scope.spans);
    return own.map((sent) => ({ sent, span: spanOf(sent, service) }));
  });
  return [...grouped(spans, ({ sent }) => sent.traceId.padStart(32, "0"))].flatMap(([traceId, own]) => {
    own.sort((a, b) => a.span.startMs - b.span.startMs);
    const byId = new Map(own.map((each) => [each.sent.spanId, each]));
    const roots: Span[] = [];
    for (const { sent, span: child } of byId.values())
      (byId.get(sent.parentSpanId ?? "")?.span.children ?? roots).push(child);
    const root = maxBy(roots, durationMs);
    return root ? [{ id: traceId, root, roots, spans: [...byId.values()].map((each) => each.span) }] : [];
  });
}

function spanOf(sent: z.output<typeof span>, service: string): Span {
  const { name, kind, status, attributes: tags, startTimeUnixNano: startMs, endTimeUnixNano: endMs = startMs } = sent;
  const thrown = sent.events.map((event) => event.attributes.get("exception.message")).find(Boolean);
  const failed = status.code === 2 || status.code === "STATUS_CODE_ERROR";
  const outgoing = kind === 3 || kind === "SPAN_KIND_CLIENT";
  return {
    service,
    name,
    startMs,
    endMs: Math.max(startMs, endMs),
    error: failed ? status.message || thrown || tags.get("error.message") || "no reason recorded" : undefined,
    peer: outgoing ? PEER_KEYS.map((key) => tags.get(key)).find(Boolean) : undefined,
    children: [],
  };
}
