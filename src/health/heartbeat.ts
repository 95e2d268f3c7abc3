import type { Job } from "../../core/runtime/background.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { later, SECOND_MS } from "../../core/util/clock.ts";
import type { Config } from "../config.ts";
import type { Health } from "./health.ts";

const TIMEOUT_MS = 10 * SECOND_MS;
const CHECK_EVERY_MS = 5 * SECOND_MS;

/** The monitor raises its alarm when the beats stop, so any doubt means no beat. A failed one is soon tried again. */
export function sendHeartbeats({ clock }: Runtime, { heartbeat }: Config, health: () => Promise<Health>): Job[] {
  if (!heartbeat) return [];
  const { url, secret, interval } = heartbeat;
  let dueAt = clock.now();
  const job: Job = {
    name: "heartbeat",
    role: "gateway",
    everyMs: Math.min(interval, CHECK_EVERY_MS),
    exclusive: true,
    async run() {
      const now = clock.now();
      // Further off than one interval, it is from before the clock was set back.
      if (dueAt > later(now, interval)) dueAt = now;
      if (now < dueAt) return;
      const { problems } = await health();
      if (problems.length > 0) throw new Error(`The heartbeat is held back. ${problems.join(" ")}`);
      const headers: Record<string, string> = secret ? { authorization: `Bearer ${secret}` } : {};
      const response = await fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
      await response.body?.cancel();
      if (!response.ok)
        throw new Error(`The monitor answered ${response.status}. Check url and secret in [heartbeat].`);
      // From when it was due, so that the beats do not drift later than the monitor expects.
      dueAt = later(later(dueAt, interval) > now ? dueAt : now, interval);
    },
  };
  return [job];
}
