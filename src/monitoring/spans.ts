import type { MirrorEvent } from "../../core/mirror/events.ts";
import type { Recorded } from "../../core/runtime/telemetry.ts";

/**
 * A span is made afterwards, from a committed event. Its id comes from the id of the trace, run or message that it is
 * about, so another process can name it as a parent with nothing more stored or sent.
 */
export interface SpanPlan {
  name: string;
  kind?: "SERVER" | "CLIENT" | "CONSUMER" | "PRODUCER";
  id?: string;
  parent?: string;
  /** Up to the event. Without it, the span lasts from the event to its commit. */
  durationMs?: number;
  failed?: boolean;
  /** Only names from the config, ids, counts and states: never what a person, a model or a tool wrote. */
  attributes?: Record<string, string | number | boolean | undefined>;
}

const spanIdOf = (id: string): string => id.replaceAll("-", "").slice(-16);

export function planSpan({ event, traceId = "" }: Recorded, sameCommit: Recorded[]): SpanPlan | undefined {
  switch (event.type) {
    case "message.in":
    case "message.refused":
      return {
        name: `receive ${event.from.channel}`,
        kind: "SERVER",
        id: spanIdOf(traceId),
        attributes: { "dutyroom.channel": event.from.channel, "dutyroom.refused": event.type === "message.refused" },
      };
    case "alert.in":
      return {
        name: `alert ${event.source}`,
        kind: "SERVER",
        // One request can touch many incidents, and only one span can stand for the request.
        [sameCommit.find(isIntake)?.event === event ? "id" : "parent"]: spanIdOf(traceId),
        attributes: {
          "dutyroom.incident": event.incident,
          "dutyroom.alerts.firing": event.firing,
          "dutyroom.alerts.resolved": event.resolved,
        },
      };
    case "message.out":
      return {
        name: `queue ${event.kind}`,
        kind: "PRODUCER",
        id: spanIdOf(event.id),
        parent: authorIn(sameCommit, traceId),
        attributes: { "dutyroom.channel": event.to.channel, "dutyroom.delivery.id": event.id },
      };
    case "delivery.ended":
      return {
        name: `deliver ${event.to.channel}`,
        kind: "CONSUMER",
        parent: spanIdOf(event.id),
        durationMs: event.durationMs ?? 0,
        failed: event.state !== "sent",
        attributes: { "dutyroom.delivery.id": event.id, "dutyroom.delivery.state": event.state },
      };
    case "run.ended":
      return {
        name: `invoke_agent ${event.agent ?? ""}`.trim(),
        kind: "CONSUMER",
        id: spanIdOf(event.runId),
        parent: event.input === "message" ? spanIdOf(traceId) : undefined,
        durationMs: event.durationMs ?? 0,
        failed: event.reason === "failed",
        attributes: {
          "gen_ai.operation.name": "invoke_agent",
          "gen_ai.agent.name": event.agent,
          "dutyroom.run.id": event.runId,
          "dutyroom.run.ending": event.reason,
        },
      };
    default: {
      const step = planStep(event);
      return step && "runId" in event ? { ...step, parent: spanIdOf(event.runId) } : undefined;
    }
  }
}

function planStep(event: MirrorEvent): SpanPlan | undefined {
  switch (event.type) {
    case "run.started":
      return event.resumed
        ? { name: "resume", durationMs: 0 }
        : { name: "wait for a worker", durationMs: event.waitedMs };
    case "model.replied":
      return {
        name: `chat ${event.model}`,
        kind: "CLIENT",
        durationMs: event.durationMs,
        attributes: {
          "gen_ai.operation.name": "chat",
          "gen_ai.request.model": event.model,
          "gen_ai.usage.input_tokens": event.inputTokens,
          "gen_ai.usage.output_tokens": event.outputTokens,
          "dutyroom.profile": event.profile,
          "dutyroom.cost_usd": event.costUsd,
        },
      };
    case "model.failed":
      return {
        name: "chat",
        kind: "CLIENT",
        durationMs: event.durationMs ?? 0,
        failed: true,
        attributes: { "gen_ai.operation.name": "chat", "dutyroom.profile": event.profile },
      };
    case "tool.finished": {
      const { outcome, durationMs } = event;
      // A call that made no sense may name a tool that the model invented.
      const tool = outcome.status === "failed" && outcome.fault === "arguments" ? undefined : event.tool;
      return {
        name: `execute_tool ${tool ?? ""}`.trim(),
        durationMs,
        failed: outcome.status === "failed" || outcome.status === "unknown",
        attributes: {
          "gen_ai.operation.name": "execute_tool",
          "gen_ai.tool.name": tool,
          "dutyroom.tool.outcome": outcome.status,
        },
      };
    }
    default:
      return undefined;
  }
}

const isIntake = ({ event }: Recorded): boolean => /^(message\.(in|refused)|alert\.in)$/.test(event.type);

/** A message commits together with what caused it: the end of a run, or else an intake. */
function authorIn(sameCommit: Recorded[], traceId: string): string | undefined {
  for (const { event } of sameCommit) if (event.type === "run.ended") return spanIdOf(event.runId);
  return sameCommit.some(isIntake) ? spanIdOf(traceId) : undefined;
}
