import { z } from "zod";
import { groupBy, grouped } from "../../../core/util/collections.ts";
import { parseJson } from "../../../core/util/json.ts";
import { offThread } from "../../analysis/threads.ts";
import { epochMs } from "../../clients/http.ts";
import { type FlatSpan, type PackedTrace, pack, type Span } from "../../diagnosis/signals/traces/trace.ts";
import { boundsOf, serviceAt, subjectOf } from "../../labels/subject.ts";

/** Hex in newer servers and base64 in older ones, where its length always calls for padding. */
const id = z.string().transform((text) => (text.endsWith("=") ? Buffer.from(text, "base64").toString("hex") : text));
const time = z.coerce
  .number()
  .transform((ns) => ns / 1e6)
  .pipe(epochMs);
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
const resourceSpans = listOf(
  z.object({ resource: z.object({ attributes }).optional(), scopeSpans: scopes, instrumentationLibrarySpans: scopes }),
);

const jaegerReply = z.object({ result: z.object({ resourceSpans }) });
const tempoReply = z.object({ batches: resourceSpans });

const PEER_KEYS = ["peer.service", "service.peer.name", "db.system.name", "db.system", "server.address"];
const QUEUE_KEYS = ["messaging.destination.name", "messaging.source.name", "messaging.destination"];
/** By their numbers. */
const KINDS: Span["kind"][] = [undefined, undefined, "server", "client", "producer", "consumer"];

/** @offThread */
export function parseJaeger(body: string): PackedTrace[] | undefined {
  const whole = parseJson(body);
  // 1.x streams one JSON object a line.
  const chunks = whole === undefined ? body.split("\n").filter(Boolean).map(parseJson) : [whole];
  const replies = z.array(jaegerReply).safeParse(chunks).data;
  return replies && tracesOf(replies.flatMap(({ result }) => result.resourceSpans));
}

/** @offThread */
export function parseTempo(body: string): PackedTrace[] | undefined {
  const reply = tempoReply.safeParse(parseJson(body)).data;
  return reply && tracesOf(reply.batches);
}

export const jaegerTraces = offThread(import.meta.url, parseJaeger);
export const tempoTraces = offThread(import.meta.url, parseTempo);

function tracesOf(resources: z.output<typeof resourceSpans>): PackedTrace[] {
  const placed = groupBy(resources, ({ resource }) => JSON.stringify([...(resource?.attributes ?? [])]));
  const spans = placed.flatMap((same) => {
    const labels = Object.fromEntries(same[0]?.resource?.attributes ?? []);
    const subject = subjectOf(labels);
    const service = subject.workload ?? labels["service.name"] ?? "unknown";
    const place = { service, node: subject.node, ...boundsOf(subject) };
    const own = same.flatMap(({ scopeSpans, instrumentationLibrarySpans }) => [
      ...scopeSpans,
      ...instrumentationLibrarySpans,
    ]);
    return own.flatMap((scope) => scope.spans).map((sent) => ({ sent, place }));
  });
  return [...grouped(spans, ({ sent }) => sent.traceId.padStart(32, "0"))].map(([traceId, own]) => {
    const flat = own.map(({ sent, place }) => spanOf(sent, place.service));
    return pack(traceId, flat, [...new Set(own.map(({ place }) => place))]);
  });
}

function spanOf(sent: z.output<typeof span>, service: string): FlatSpan {
  const { name, status, attributes: tags, startTimeUnixNano: startMs, endTimeUnixNano: endMs = startMs } = sent;
  const thrown = sent.events.map((event) => event.attributes.get("exception.message")).find(Boolean);
  const failed = status.code === 2 || status.code === "STATUS_CODE_ERROR";
  const kind = KINDS.find((word, number) => sent.kind === number || sent.kind === `SPAN_KIND_${word?.toUpperCase()}`);
  const first = (keys: string[]) => keys.map((key) => tags.get(key)).find(Boolean);
  const peer = kind === "client" ? first(PEER_KEYS) : undefined;
  return {
    id: sent.spanId,
    parentId: sent.parentSpanId,
    service,
    name,
    kind,
    startMs,
    endMs: Math.max(startMs, endMs),
    error: failed ? status.message || thrown || tags.get("error.message") || "no reason recorded" : undefined,
    peer: peer && serviceAt(peer),
    queue: kind === "consumer" ? first(QUEUE_KEYS) : undefined,
  };
}
