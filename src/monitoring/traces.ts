import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, TraceFlags, trace } from "@opentelemetry/api";
import type { SpanExporter } from "@opentelemetry/sdk-trace";
import { packageVersion } from "../../core/db/package-root.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Recorded } from "../../core/runtime/telemetry.ts";
import { later, SECOND_MS } from "../../core/util/clock.ts";
import type { Log } from "../../core/util/log.ts";
import {
  BatchSpanProcessor,
  defaultResource,
  detectResources,
  envDetector,
  JsonExporter,
  ProtobufExporter,
  RandomIdGenerator,
  resourceFromAttributes,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "./opentelemetry.bundle.ts";
import { planSpan, type SpanPlan } from "./spans.ts";
import type { TraceSettings } from "./trace-settings.ts";

const LAST_EXPORT_MS = 2 * SECOND_MS;
const MOST_SPANS_WAITING = 8192;

/** Exports a span for each committed event. The returned function sends what is left, if the collector is prompt. */
export function startTraces({ telemetry, clock, log }: Runtime, settings: TraceSettings, role: string) {
  const random = new RandomIdGenerator();
  // The SDK takes ids only from its generator, which it asks synchronously.
  let next = { traceId: "", spanId: "" };
  const provider = new TracerProvider({
    resource: resourceOf(role),
    // It decides by the trace id alone, so all processes keep the same traces.
    sampler: new TraceIdRatioBasedSampler(settings.sampleRatio),
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.spanId },
    spanProcessors: [
      new BatchSpanProcessor({
        exporter: exporterFor(settings, log),
        scheduledDelayMillis: SECOND_MS,
        maxQueueSize: MOST_SPANS_WAITING,
      }),
    ],
  });
  const tracer = provider.getTracer("dutyroom");

  function emit(traceId: string, { at, sessionId }: Recorded, plan: SpanPlan): void {
    const { name, kind = "INTERNAL", id = random.generateSpanId(), parent, durationMs, failed, attributes } = plan;
    const [startTime, endTime] = durationMs === undefined ? [at, clock.now()] : [later(at, -durationMs), at];
    const context = parent
      ? trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: parent, traceFlags: TraceFlags.SAMPLED })
      : ROOT_CONTEXT;
    next = { traceId, spanId: id };
    const span = tracer.startSpan(name, { kind: SpanKind[kind], startTime }, context);
    span.setAttributes({ ...attributes, "dutyroom.session.id": sessionId });
    if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(endTime);
  }

  telemetry.on("committed", (commit) => {
    for (const recorded of commit) {
      const plan = planSpan(recorded, commit);
      if (plan && recorded.traceId) emit(recorded.traceId, recorded, plan);
    }
  });
  return () => Promise.race([provider.shutdown().catch(() => {}), sleep(LAST_EXPORT_MS, undefined, { ref: false })]);
}

function resourceOf(role: string) {
  const own = resourceFromAttributes({
    "service.name": role === "all" ? "dutyroom" : `dutyroom-${role}`,
    "service.version": packageVersion(),
    "service.instance.id": `${hostname()}:${process.pid}`,
  });
  return defaultResource()
    .merge(own)
    .merge(detectResources({ detectors: [envDetector] }));
}

/** The SDK drops a batch in silence. The log says when that starts and when it ends. */
function exporterFor({ url, protocol, headers }: TraceSettings, log: Log): SpanExporter {
  const exporter = new (protocol === "http/json" ? JsonExporter : ProtobufExporter)({ url, headers });
  let failing = false;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const err = result.error;
        if (err && !failing) log.warn({ err }, "Traces are being dropped. Check the collector, its URL and headers");
        if (!err && failing) log.info("Traces reach the collector again");
        failing = err !== undefined;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}
