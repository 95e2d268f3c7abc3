import { RUN_ENDINGS } from "../../core/chat/message.ts";
import { inSeconds } from "../../core/metrics/feature-metrics.ts";
import type { Instruments } from "../../core/metrics/instruments.ts";
import type { MirrorEvent } from "../../core/mirror/events.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";

export interface ActivityConfig {
  channels: object;
  profiles: Record<string, { model_id?: string }>;
}

/** Counts the messages and runs of this process. Every label is a name from the config or one of a fixed few words. */
export function countActivity({ counter, seconds }: Instruments, { telemetry }: Runtime, config: ActivityConfig): void {
  const received = counter("messages_received", "Messages taken in, or refused to a stranger", "channel", "outcome");
  const alerts = counter("alerts_received", "Alerts that brought an incident news", "source", "status");
  const runs = counter("runs", "Runs that ended", "ending");
  const runWait = seconds("run_wait", "From storing an input to the start of its run");
  const runTime = seconds("run_duration", "From storing an input to the end of its run");
  const modelCalls = counter("model_calls", "Attempts of runs to ask a model", "profile", "outcome");
  const modelTime = seconds("model_duration", "How long a model took to finish a reply", "profile");
  const tokens = counter("model_tokens", "Tokens used", "model", "direction");
  const cost = counter("model_cost_usd", "Money spent on models, estimates included", "model");
  const toolCalls = counter("tool_calls", "Tools that ran", "tool", "outcome");
  const toolTime = seconds("tool_duration", "How long a tool ran", "tool");

  // `increase` cannot see a series begin, so one that an alert depends on starts at zero.
  for (const channel of Object.keys(config.channels)) received.inc({ channel, outcome: "accepted" }, 0);
  for (const [profile, { model_id: model }] of Object.entries(config.profiles)) {
    for (const outcome of ["ok", "failed"]) modelCalls.inc({ profile, outcome }, 0);
    if (model) cost.inc({ model }, 0);
  }
  for (const ending of RUN_ENDINGS) runs.inc({ ending }, 0);

  function count(event: MirrorEvent): void {
    switch (event.type) {
      case "message.in":
      case "message.refused":
        received.inc({ channel: event.from.channel, outcome: event.type === "message.in" ? "accepted" : "refused" });
        break;
      case "alert.in":
        for (const status of ["firing", "resolved"] as const)
          alerts.inc({ source: event.source, status }, event[status]);
        break;
      case "run.started":
        if (!event.resumed) runWait.observe(inSeconds(event.waitedMs));
        break;
      case "run.ended":
        runs.inc({ ending: event.reason });
        if (event.durationMs !== undefined) runTime.observe(inSeconds(event.durationMs));
        break;
      case "model.replied":
        modelCalls.inc({ profile: event.profile, outcome: "ok" });
        modelTime.observe({ profile: event.profile }, inSeconds(event.durationMs));
        break;
      case "model.failed":
        modelCalls.inc({ profile: event.profile, outcome: "failed" });
        break;
    }
  }

  telemetry.on("committed", (commit) => {
    for (const { event } of commit) count(event);
  });
  telemetry.on("spent", ({ model, inputTokens, outputTokens, costUsd }) => {
    tokens.inc({ model, direction: "input" }, inputTokens);
    tokens.inc({ model, direction: "output" }, outputTokens);
    if (costUsd) cost.inc({ model }, costUsd);
  });
  telemetry.on("toolRan", ({ tool, status, durationMs }) => {
    toolCalls.inc({ tool, outcome: status });
    toolTime.observe({ tool }, inSeconds(durationMs));
  });
}
