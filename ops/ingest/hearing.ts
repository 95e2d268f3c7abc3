import { sql } from "drizzle-orm";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "../../core/util/clock.ts";
import { type Alert, digestOf, FEW_ALERTS, isWorse, labelsOf } from "../alerts/alert.ts";
import { hear, patienceMs } from "../alerts/rhythm.ts";
import { type AlertsConfig, senderOf } from "../alerts/senders/registry.ts";
import { hearWatchdogs, isPlumbing, isWatchdog } from "../alerts/watchdog.ts";
import { isAmong, latestAlerts } from "../incidents/alert-rows.ts";
import type { ReviewConfig, RoutingConfig } from "../incidents/config.ts";
import { applyNews, type News, type Tracked } from "../incidents/news.ts";
import { routerFor } from "../incidents/routing.ts";
import { recoveries } from "../incidents/tables.ts";
import { hasInhibitRules, inhibit } from "../inhibition/inhibition.ts";
import type { Sighting } from "../inhibition/rules.ts";
import { withService } from "../labels/matchers.ts";
import { activeSilences } from "../silences/active.ts";
import type { MaintenanceConfig } from "../silences/config.ts";
import type { Newcomer } from "./grouping.ts";
import { holdOf, sightingOf } from "./holds.ts";
import { adoptOrphans } from "./renamed-sources.ts";

const SOONEST_STALE_MS = HOUR_MS;

export type IngestConfig = ReviewConfig & RoutingConfig & MaintenanceConfig;

export interface Delivered {
  id: number;
  source: string;
  receivedAt: Date;
  /** Of the whole delivery, where `alerts` is a part. */
  alertCount: number;
  alerts: Alert[];
}

/** An alert's row as the news leaves it, with that news. */
export type Change = Newcomer & { news: News[] };

const keyOf = (source: string, { identity }: Alert) => digestOf([source, identity]);

/** Of an alert that opens no incident, and may still inhibit others. Nobody could end it by hand, so it always expires. */
const passing = (key: string, alert: Alert, heardAt: Date, staleAt?: Date | null): Sighting => ({
  ...{ key, alert, firing: alert.status === "firing", isActive: false },
  staleAt: staleAt ?? later(heardAt, DAY_MS),
});

async function newsIn(tx: Tx, { id, source, receivedAt, alerts }: Delivered): Promise<News[]> {
  const losses = await hearWatchdogs(tx, source, alerts, receivedAt);
  return [...alerts.filter((alert) => !isPlumbing(alert)), ...losses].map((alert) => ({
    key: keyOf(source, alert),
    source,
    alert,
    deliveryId: id,
    heardAt: receivedAt,
  }));
}

/** Works out what deliveries change of their alerts, and which they acknowledge. It stores neither, only who inhibits whom. */
export async function hearDeliveries(tx: Tx, config: IngestConfig, deliveries: Delivered[]) {
  const heard: (Delivered & { news: News[] })[] = [];
  for (const delivery of deliveries) heard.push({ ...delivery, news: await newsIn(tx, delivery) });
  const all = heard.flatMap(({ news }) => news);
  const keys = all.map(({ key }) => key);
  let known = await latestAlerts(tx, keys);
  const unknown = all.filter(({ key }) => !known.get(key)?.firing);
  if (await adoptOrphans(tx, config, unknown)) known = await latestAlerts(tx, keys);
  const [recoveries, silencedUntil] = [await openRecoveries(tx, config, keys), await activeSilences(tx, config)];
  const route = routerFor(config, tx.now);

  const changes = new Map<string, Change>();
  const acknowledged: Pick<Change, "row" | "news">[] = [];
  const sightings = hasInhibitRules(config) ? new Map<string, Sighting>() : undefined;
  for (const { news: itsNews, alerts, alertCount, source, receivedAt } of heard) {
    for (const alert of alerts)
      if (isPlumbing(alert)) sightings?.set(keyOf(source, alert), passing(keyOf(source, alert), alert, receivedAt));
    const alone = alertCount <= FEW_ALERTS;
    // A group is also sent whenever one of its members comes or goes.
    const isReminder =
      alerts.every((alert) => alert.status === "firing" && (isWatchdog(alert) || !isPlumbing(alert))) &&
      itsNews.every(({ key, alert }) => alert.isOurs || known.get(key)?.firing);
    for (const news of itsNews) {
      const earlier = changes.get(news.key);
      const [before, { status, severity, isEdit }] = [earlier?.row ?? known.get(news.key), news.alert];
      const isRegraded = isEdit && before?.firing && before.severity !== severity;
      // An edit carries any earlier acknowledgement along, and whoever raises a severity wants to be heard.
      const isRaised = isRegraded && isWorse(severity, before.severity);
      if (status === "acknowledged" && before && !isRaised) acknowledged.push({ row: before, news: [news] });
      if ((isEdit || status === "acknowledged") && !isRegraded) continue;
      if (status === "resolved") recoveries.note(news, before);
      else if (recoveries.isLate(news, before)) continue;
      const reminders = remindersOf(config, before, news, isReminder);
      const row = applyNews(before, news, tx.now, config.incidents.flap_window, reminders);
      const routed = row && route(news.source, row.alert);
      if (!routed || (routed.dropped && row.firing)) {
        if (row || (status === "resolved" && !before?.firing))
          sightings?.set(news.key, passing(news.key, news.alert, news.heardAt, row?.staleAt));
        continue;
      }
      sightings?.set(news.key, sightingOf(row));
      row.silencedUntil = latest(row.silencedUntil, silencedUntil(withService(labelsOf(row.alert), routed.service)));
      changes.set(news.key, { row, routed, alone, news: [...(earlier?.news ?? []), news] });
    }
  }
  await recoveries.save();
  const inhibited = await inhibit(tx, config, [...(sightings?.values() ?? [])]);
  for (const { row, routed } of changes.values()) row.hold = holdOf(row, routed, inhibited);
  return { changes: [...changes.values()], acknowledged };
}

function remindersOf(config: AlertsConfig, before: Tracked | undefined, news: News, isReminder: boolean) {
  const { alert, heardAt } = news;
  const [source, rhythm] = [config.alert_sources[news.source], hear(before, heardAt, isReminder)];
  const everyMs = source && senderOf(source).remindsEveryMs;
  const usualMs = alert.neverResolves ? DAY_MS : everyMs && Math.max(SOONEST_STALE_MS, patienceMs(rhythm, everyMs));
  const waitMs = source?.stale_after ?? usualMs;
  return { gapsMs: rhythm.gapsMs, staleAt: waitMs && !alert.isOurs ? later(heardAt, waitMs) : null };
}

const latest = (a: Date | null, b: Date | undefined): Date | null => (b && (!a || b > a) ? b : a);

/**
 * Some senders give an alert's first start each time that it fires, also after a recovery. Their dates only show that
 * two requests crossed on the way, which takes no longer than this.
 */
const CROSSING_MS = MINUTE_MS;

type Recovery = typeof recoveries.$inferSelect;

/** Knows a firing that arrives, or is handled, after its own recovery. */
async function openRecoveries(tx: Tx, config: AlertsConfig, keys: string[]) {
  const stored = await tx.select().from(recoveries).where(isAmong(recoveries.key, keys));
  const known = new Map(stored.map((recovery) => [recovery.key, recovery]));
  const noted = new Map<string, Recovery>();
  const datesEachEvent = ({ source }: News) => {
    const settings = config.alert_sources[source];
    return settings && senderOf(settings).datesEachEvent;
  };

  return {
    note(news: News, before: Tracked | undefined): void {
      const { key, deliveryId, heardAt, alert } = news;
      const [earlier, written] = [known.get(key), alert.endsAt ?? alert.startsAt];
      const isOfUnseenFiring = !before || (!before.firing && before.alert.startsAt !== alert.startsAt);
      // No later than now, or a sender whose clock is ahead would hide its next firing.
      const dated =
        written && (datesEachEvent(news) || isOfUnseenFiring) && Math.min(Date.parse(written), heardAt.getTime());
      const endedAt = dated ? new Date(Math.max(dated, earlier?.endedAt?.getTime() ?? 0)) : null;
      const recovery = { key, deliveryId: Math.max(deliveryId, earlier?.deliveryId ?? 0), endedAt, heardAt };
      known.set(key, recovery);
      noted.set(key, recovery);
    },

    isLate(news: News, before: Tracked | undefined): boolean {
      const [recovery, { startsAt }] = [known.get(news.key), news.alert];
      if (before?.firing) return false;
      if (recovery && recovery.deliveryId > news.deliveryId) return true;
      if (!startsAt) return false;
      const isOlder = Boolean(recovery?.endedAt && new Date(startsAt) < recovery.endedAt);
      if (datesEachEvent(news)) return isOlder || startsAt <= (before?.alert.startsAt ?? "");
      return isOlder && recovery !== undefined && later(recovery.heardAt, CROSSING_MS) > news.heardAt;
    },

    async save(): Promise<void> {
      if (noted.size === 0) return;
      await tx.execute(sql`
        insert into recoveries (key, delivery_id, ended_at, heard_at)
        select * from json_to_recordset(${JSON.stringify([...noted.values()])}::text::json)
          as noted(key text, "deliveryId" bigint, "endedAt" timestamptz, "heardAt" timestamptz)
        on conflict (key) do update
          set delivery_id = excluded.delivery_id, ended_at = excluded.ended_at, heard_at = excluded.heard_at`);
    },
  };
}
