import { and, eq, inArray, lt } from "drizzle-orm";
import { later, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import type { Runtime } from "../../core/runtime.ts";
import { alertDeliveries } from "../alerts/tables.ts";
import type { OpsConfig } from "../config.ts";

const STUCK_AFTER_MS = MINUTE_MS;
const TIMEOUT_MS = 10 * SECOND_MS;
const CHECK_EVERY_MS = 5 * SECOND_MS;

/** The monitor raises its alarm when the beats stop, so any doubt means no beat. A failed one is soon tried again. */
export function sendHeartbeats({ db, clock, background }: Runtime, { heartbeat, alert_sources }: OpsConfig): void {
  if (!heartbeat) return;
  const { url, secret, interval } = heartbeat;
  let dueAt = clock.now();
  background.add({
    name: "heartbeat",
    everyMs: Math.min(interval, CHECK_EVERY_MS),
    exclusive: true,
    async run() {
      const now = clock.now();
      if (now < dueAt) return;
      const isStuck = and(
        eq(alertDeliveries.state, "pending"),
        inArray(alertDeliveries.source, Object.keys(alert_sources)),
        lt(alertDeliveries.receivedAt, later(now, -STUCK_AFTER_MS)),
      );
      if ((await db.$count(alertDeliveries, isStuck)) > 0) {
        throw new Error("The heartbeat is held back, because stored alerts have waited for over a minute.");
      }
      const headers: Record<string, string> = secret ? { authorization: `Bearer ${secret}` } : {};
      const response = await fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
      await response.body?.cancel();
      if (!response.ok)
        throw new Error(`The monitor answered ${response.status}. Check url and secret in [heartbeat].`);
      // From when it was due, so that the beats do not drift later than the monitor expects.
      dueAt = later(later(dueAt, interval) > now ? dueAt : now, interval);
    },
  });
}
