import { and, like, lte, type SQL } from "drizzle-orm";
import { digestOf } from "../alerts/alert.ts";
import { nextStretch } from "../intervals/intervals.ts";
import type { MaintenanceConfig } from "./config.ts";
import { type Silence, silences } from "./tables.ts";

type Table = MaintenanceConfig["maintenance"][string];

/** The same for each time that a window recurs. Its key adds when that time ends. */
export const seriesOf = (configKey: string | null): string | undefined => configKey?.split("@")[0];

export const recurs = ({ configKey }: Silence): boolean => configKey?.includes("@") ?? false;

/** A recurring window whose next time has yet to be stored. */
export const hasRunOut = (now: Date | SQL) => and(like(silences.configKey, "%@%"), lte(silences.endsAt, now));

/** Of a window that recurs, the time under way or else the next, for each of its intervals. */
function timesOf({ time_intervals }: MaintenanceConfig, window: Table, now: Date) {
  const { starts_at = now, ends_at, during } = window;
  if (!during) return [{ digest: digestOf(window), startsAt: starts_at, endsAt: ends_at ?? now }];
  return during.flatMap((name) => {
    const interval = time_intervals[name];
    const stretch = interval && nextStretch(interval, starts_at > now ? starts_at : now);
    if (!stretch || (ends_at && ends_at <= stretch.startsAt)) return [];
    const endsAt = ends_at && ends_at < stretch.endsAt ? ends_at : stretch.endsAt;
    return { digest: `${digestOf([window, interval])}@${endsAt.getTime()}`, startsAt: stretch.startsAt, endsAt };
  });
}

export const configuredWindows = (config: MaintenanceConfig, now: Date) =>
  Object.entries(config.maintenance).flatMap(([id, window]) =>
    timesOf(config, window, now).map(({ digest, ...span }) => ({
      ...span,
      configKey: `${id}:${digest}`,
      createdBy: `[maintenance.${id}]`,
      matchers: window.matchers,
      isConfirmed: window.confirm,
      reason: window.reason,
      endedAt: null,
    })),
  );
