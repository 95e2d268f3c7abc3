import { randomUUID } from "node:crypto";
import { audit } from "../../core/audit/audit.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import type { Alert, AlertSeverity } from "./alert.ts";
import { storeAlerts } from "./store.ts";
import { NO_SOURCE, WAKE_ALERT_JOBS } from "./wake.ts";

/** It is routed, paged and investigated like a real one. Returns the alert's name. */
export async function sendTestAlert(
  runtime: Runtime,
  actor: Actor,
  { source = NO_SOURCE, severity = "warning" }: { source?: string; severity?: AlertSeverity },
): Promise<string> {
  const alert: Alert = {
    identity: randomUUID(),
    status: "firing",
    name: "DutyroomTest",
    severity,
    summary: `A test alert from ${actor.name}. Nothing is wrong.`,
    labels: {},
    neverResolves: true,
  };
  await transact(runtime, async (tx) => {
    await audit(tx, { actor, action: "alert.tested", details: { source } });
    await storeAlerts(tx, source, [alert]);
  });
  runtime.bus.publish({ type: "nudge", job: WAKE_ALERT_JOBS });
  return alert.name;
}
