import { and, eq, gt, inArray, isNull, or, type SQL, sql } from "drizzle-orm";
import { finds, type Job, NOW } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { later, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { grouped } from "../../core/util/collections.ts";
import { digestOf } from "../alerts/alert.ts";
import { labelsFrom, sorted } from "../alerts/senders/fields.ts";
import { alertmanagerClient } from "../clients/alertmanager/client.ts";
import {
  type AlertmanagersConfig,
  ASK_SENDERS_JOB,
  alertmanagersOf,
  askableSources,
} from "../clients/alertmanager/senders.ts";
import { isAmong } from "../incidents/alert-rows.ts";
import type { ReviewConfig } from "../incidents/config.ts";
import { lockIncident, saveIncident } from "../incidents/incidents.ts";
import { review } from "../incidents/review/review.ts";
import { isUnconfirmed } from "../incidents/survey.ts";
import { type AlertRow, alerts } from "../incidents/tables.ts";
import { hasInhibitRules } from "../inhibition/inhibition.ts";

/** A page waits for the answer. */
const ANSWER_WITHIN_MS = 5 * SECOND_MS;
/** Alertmanager starts with no alerts, and Prometheus sends each again within this time. */
const REFILL_MS = 3 * MINUTE_MS;

/** `unknown`: it could not be asked, or may have forgotten. */
type Answer = "held" | "absent" | "unknown";

/**
 * Alertmanager says nothing of an alert that recovers under a silence, so the page at a silence's end waits until it
 * has been asked. It is asked at the start too: an alert that it never held came from another, and its absence means nothing.
 */
export function askAroundSilences(runtime: Runtime, config: ReviewConfig): Job {
  const { db, clock } = runtime;
  const askable = askableSources(config);
  const isNewlySilenced = (now: Date | SQL) =>
    and(
      and(sql`${alerts.firing}`, gt(alerts.silencedUntil, now), inArray(alerts.source, askable)),
      isNull(alerts.seenAtSender),
    );
  const alertsWhere = (which: SQL | undefined) => db.select().from(alerts).where(which);
  let failedAt = Number.NEGATIVE_INFINITY;
  return {
    name: ASK_SENDERS_JOB,
    role: "gateway",
    when: sql`${finds(alertsWhere(isUnconfirmed(NOW, askable)))} or ${finds(alertsWhere(isNewlySilenced(NOW)))}`,
    exclusive: true,
    async run() {
      const now = clock.now();
      const mayRetry = Math.abs(now.getTime() - failedAt) > MINUTE_MS;
      const rows = await alertsWhere(or(isUnconfirmed(now, askable), mayRetry ? isNewlySilenced(now) : undefined));
      const bySource = [...grouped(rows, ({ source }) => source)];
      const answers = new Map((await Promise.all(bySource.map((its) => ask(runtime, config, ...its)))).flat());
      if ([...answers.values()].includes("unknown")) failedAt = now.getTime();
      for (const [id, its] of grouped(rows, ({ incidentId }) => incidentId)) {
        const keysThatAre = (answer: Answer) => its.flatMap((row) => (answers.get(row) === answer ? row.key : []));
        await transact(runtime, (tx) => noteAnswers(tx, config, id, keysThatAre, now));
      }
    },
  };
}

async function noteAnswers(
  tx: Tx,
  config: ReviewConfig,
  id: number,
  keysThatAre: (answer: Answer) => string[],
  askedAt: Date,
) {
  const incident = await lockIncident(tx, id);
  const [held, absent] = [keysThatAre("held"), keysThatAre("absent")];
  // What has recovered inhibits nothing.
  if (incident && absent.length > 0 && hasInhibitRules(config))
    await saveIncident(tx, { ...incident, rerouteAt: tx.now });
  const among = (keys: string[]) => and(eq(alerts.incidentId, id), isAmong(alerts.key, keys));
  const isWaiting = isUnconfirmed(askedAt, askableSources(config));
  await tx
    .update(alerts)
    .set({ firing: false, state: "resolved", endedAt: tx.now, changedAt: tx.now })
    .where(and(among(absent), isWaiting, eq(alerts.seenAtSender, true)));
  await tx
    .update(alerts)
    .set({ seenAtSender: isAmong(alerts.key, held) })
    .where(and(among([...held, ...absent]), sql`${alerts.seenAtSender} is not true`));
  await tx
    .update(alerts)
    .set({ silencedUntil: null })
    .where(and(among([...held, ...absent, ...keysThatAre("unknown")]), isWaiting));
  await review(tx, config, id);
}

async function ask({ clock, log, redact }: Runtime, config: AlertmanagersConfig, source: string, rows: AlertRow[]) {
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  const clients = alertmanagersOf(config)
    .filter(({ alert_sources }) => alert_sources.includes(source))
    .map((sender) => alertmanagerClient(sender, { redact, signal }));
  try {
    const [all, starts] = await Promise.all([
      Promise.all(clients.map((client) => client.alerts())),
      Promise.all(clients.map((client) => client.startedAt())),
    ]);
    const held = new Set(all.flat().map(({ labels }) => digestOf(sorted(labelsFrom(labels)))));
    return rows.map((row): [AlertRow, Answer] => {
      if (held.has(row.alert.identity)) return [row, "held"];
      const mayHaveForgotten = starts.some((start) => start > row.heardAt && later(start, REFILL_MS) > clock.now());
      return [row, mayHaveForgotten ? "unknown" : "absent"];
    });
  } catch (err) {
    log.warn({ err }, "Could not ask Alertmanager what still fires; what was silenced is taken to fire");
    return rows.map((row): [AlertRow, Answer] => [row, "unknown"]);
  }
}
