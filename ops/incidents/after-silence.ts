import { and, eq } from "drizzle-orm";
import { later, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { grouped } from "../../core/collections.ts";
import { type Runtime, transact } from "../../core/runtime.ts";
import { digestOf } from "../alerts/alert.ts";
import { labelsFrom, sorted } from "../alerts/senders/fields.ts";
import type { OpsConfig } from "../config.ts";
import { alertmanagerClient } from "../sources/alertmanager/client.ts";
import { alertmanagersOf, askableSources } from "../sources/alertmanager/senders.ts";
import type { Alertmanager } from "../sources/alertmanager/settings.ts";
import { isAmong } from "./alert-rows.ts";
import { lockIncident } from "./incidents.ts";
import { review } from "./review/review.ts";
import { isUnconfirmed } from "./review/survey.ts";
import { type AlertRow, alerts } from "./tables.ts";

/** A page waits for the answer. */
const ANSWER_WITHIN_MS = 5 * SECOND_MS;
/** Alertmanager starts with no alerts, and Prometheus sends each again within this time. */
const REFILL_MS = 3 * MINUTE_MS;

/**
 * Alertmanager says nothing of an alert that recovers under a silence. So the page at a silence's end waits until it
 * has been asked, and goes out on any doubt.
 */
export function askAfterSilences(runtime: Runtime, config: OpsConfig): void {
  const { db, clock, background } = runtime;
  const askable = askableSources(config);
  if (askable.length === 0) return;
  const postingTo = (id: string) => alertmanagersOf(config).filter(({ alert_sources }) => alert_sources.includes(id));
  const isWaiting = () => isUnconfirmed(clock.now(), askable);
  background.add({
    name: "after-silences",
    everyMs: SECOND_MS,
    exclusive: true,
    async run() {
      const waiting = await db.select().from(alerts).where(isWaiting());
      const bySource = [...grouped(waiting, ({ source }) => source)];
      const answers = await Promise.all(bySource.map(([id, rows]) => clearedAmong(runtime, postingTo(id), rows)));
      const cleared = new Set(answers.flat());
      for (const [id, rows] of grouped(waiting, ({ incidentId }) => incidentId)) {
        const keysOf = (some: AlertRow[]) =>
          isAmong(
            alerts.key,
            some.map(({ key }) => key),
          );
        const unchanged = and(eq(alerts.incidentId, id), isWaiting());
        await transact(runtime, async (tx) => {
          await lockIncident(tx, id);
          await tx
            .update(alerts)
            .set({ firing: false, state: "resolved", endedAt: tx.now, changedAt: tx.now })
            .where(and(unchanged, keysOf(rows.filter((row) => cleared.has(row)))));
          await tx
            .update(alerts)
            .set({ silencedUntil: null })
            .where(and(unchanged, keysOf(rows)));
          await review(tx, config, id);
        });
      }
    },
  });
}

async function clearedAmong({ clock, log, redact }: Runtime, senders: Alertmanager[], rows: AlertRow[]) {
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  const clients = senders.map((source) => alertmanagerClient(source, { redact, signal }));
  try {
    const [held, starts] = await Promise.all([
      Promise.all(clients.map((client) => client.alerts())),
      Promise.all(clients.map((client) => client.startedAt())),
    ]);
    const firing = new Set(held.flat().map(({ labels }) => digestOf(sorted(labelsFrom(labels)))));
    const mayHaveForgotten = ({ heardAt }: AlertRow) =>
      starts.some((start) => start > heardAt && later(start, REFILL_MS) > clock.now());
    return rows.filter((row) => !row.alert.isOurs && !firing.has(row.alert.identity) && !mayHaveForgotten(row));
  } catch (err) {
    log.warn({ err }, "Could not ask Alertmanager what still fires; what was silenced is taken to fire");
    return [];
  }
}
