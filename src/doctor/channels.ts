import { openChannel } from "../../channels/registry.ts";
import type { ChannelSettings } from "../../core/chat/channel-settings.ts";
import type { Finding, ProbeResult } from "../../core/features/finding.ts";
import type { Redactor } from "../../core/redact/redact.ts";
import { systemClock } from "../../core/util/clock.ts";
import { createLog } from "../../core/util/log.ts";
import { checkChannel } from "../../gateway/connections/check.ts";
import type { ChannelReport } from "../../gateway/connections/health.ts";
import type { Client } from "../client/client.ts";
import type { Config } from "../config.ts";

/** Through the server when one runs, since a second connection would evict its own on some platforms. */
export async function examineChannels(
  config: Config,
  server: Client | undefined,
  redactor: Redactor,
): Promise<Finding[]> {
  const subjectOf = (id: string, type: string) => `channel ${id} (${type})`;
  if (!server) {
    const checks = Object.entries(config.channels).map(async ([id, settings]) => ({
      subject: subjectOf(id, settings.type),
      ...(await checkAlone(id, settings, redactor)),
    }));
    return Promise.all(checks);
  }
  const { items } = await server.json<{ items: ChannelReport[] }>("/api/channels");
  return Promise.all(
    items.map(async (report) => ({
      subject: subjectOf(report.id, report.type),
      ...(await checkRunning(server, report)),
    })),
  );
}

async function checkRunning(
  server: Client,
  { id, state, pending, lastError, lastErrorAt }: ChannelReport,
): Promise<ProbeResult> {
  if (state === "stopped")
    return { result: "failed", detail: `not running, ${pending} to send. The server's log says why.` };
  const { result, detail } = await server.json<ProbeResult>(`/api/channels/${id}/check`, {});
  const lines = [
    `state ${state}, ${pending} to send; ${detail}`,
    lastError && `last error at ${lastErrorAt}: ${lastError}`,
  ];
  return {
    result: state === "ok" || state === "connecting" ? result : "failed",
    detail: lines.filter(Boolean).join("\n"),
  };
}

async function checkAlone(
  id: string,
  settings: ChannelSettings,
  { redact, addSecret }: Redactor,
): Promise<ProbeResult> {
  const channel = await openChannel(settings, {
    id,
    clock: systemClock,
    log: createLog({ level: "silent", redact }),
    addSecret,
    // Refusing leaves the message with the platform, for the server to take.
    receive: () => Promise.reject(new Error("This is only a check")),
    recall: async () => undefined,
    remember: async () => {},
    report: () => {},
  });
  return checkChannel(channel);
}
