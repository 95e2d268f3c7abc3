import type { Finding } from "../../core/features/finding.ts";
import type { Config } from "../config.ts";

/** A sender calls us, so nothing here can try it. */
export function examineSenders({ alert_sources, change_sources, server }: Config): Finding[] {
  return Object.entries({ alert: alert_sources, change: change_sources }).flatMap(([kind, senders]) =>
    Object.entries<{ type: string }>(senders).map(([id, { type }]) => ({
      subject: `${kind} source ${id} (${type})`,
      result: "unchecked",
      detail: `have it send a test to ${server.public_url ?? ""}/${kind}s/${id}`,
    })),
  );
}
