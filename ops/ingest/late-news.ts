import { sql } from "drizzle-orm";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import type { AlertsConfig } from "../alerts/senders/registry.ts";
import { senderOf } from "../alerts/senders/registry.ts";
import { isAmong } from "../incidents/alert-rows.ts";
import type { News, Tracked } from "../incidents/news.ts";
import { recoveries } from "../incidents/tables.ts";

/**
 * Some senders give an alert's first start each time that it fires, also after a recovery. Their dates only show that
 * two requests crossed on the way, which takes no longer than this.
 */
const CROSSING_MS = MINUTE_MS;

type Recovery = typeof recoveries.$inferSelect;

/** Knows a firing that arrives, or is handled, after its own recovery. */
export async function openRecoveries(tx: Tx, config: AlertsConfig, keys: string[]) {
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
