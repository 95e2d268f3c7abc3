import type { Tx } from "../../core/runtime/runtime.ts";
import { currentTraceId, newTraceId } from "../../core/util/log.ts";
import { type Alert, FEW_ALERTS } from "./alert.ts";
import { alertDeliveries } from "./tables.ts";

export const DELIVERIES_JOB = "alerts";

/** `alerts` must be redacted already. */
export function deliveryOf(source: string, alerts: Alert[], receivedAt: Date): typeof alertDeliveries.$inferInsert {
  const onlyFiring = alerts.every(({ status }) => status === "firing");
  const urgent =
    alerts.length <= FEW_ALERTS &&
    alerts.some(({ status, severity }) => status === "firing" && severity === "critical");
  return {
    ...{ source, content: JSON.stringify(alerts), alertCount: alerts.length, onlyFiring, urgent },
    ...{ state: "pending", traceId: currentTraceId() ?? newTraceId(), receivedAt },
  };
}

export async function storeAlerts(tx: Tx, source: string, alerts: Alert[]): Promise<void> {
  await tx.insert(alertDeliveries).values(deliveryOf(source, tx.redact(alerts), tx.now));
  tx.publish({ type: "nudge", job: DELIVERIES_JOB });
}
