import { and, gt, inArray, isNotNull, isNull, or } from "drizzle-orm";
import type { Tx } from "../../core/runtime/runtime.ts";
import { compileMatchers, type Matchable } from "../labels/matchers.ts";
import type { MaintenanceConfig } from "./config.ts";
import { configuredWindows } from "./configured.ts";
import { breadthOf } from "./scope.ts";
import { silences } from "./tables.ts";

/** In force, or still to come. */
export const isLive = (now: Date) => and(isNull(silences.endedAt), gt(silences.endsAt, now));

/**
 * Reads the maintenance windows, and says until when they cover an alert with these labels without a gap, counting
 * from now or from the end of a silence that it already has. An incident's silence is kept on its alerts' rows.
 */
export async function activeSilences(
  tx: Tx,
  config: MaintenanceConfig,
): Promise<(labels: Matchable, from?: Date) => Date | undefined> {
  const configured = configuredWindows(config, tx.now);
  const keys = configured.map(({ configKey }) => configKey);
  const stored = await tx
    .select()
    .from(silences)
    .where(or(and(isNotNull(silences.matchers), isLive(tx.now)), inArray(silences.configKey, keys)));
  // Alerts can arrive before a new config's windows have been stored.
  const unstored = configured
    .filter(({ configKey }) => !stored.some((row) => row.configKey === configKey))
    .filter((window) => window.isConfirmed || !breadthOf(window));
  const windows = [...stored, ...unstored]
    .flatMap(({ matchers, startsAt, endsAt, endedAt }) =>
      matchers && !endedAt ? [{ startsAt, endsAt, fits: compileMatchers(matchers) }] : [],
    )
    .sort((a, b) => a.startsAt.getTime() - b.startsAt.getTime());

  return (labels, from = tx.now) => {
    let until = from;
    for (const { startsAt, endsAt, fits } of windows) {
      if (startsAt <= until && endsAt > until && fits(labels)) until = endsAt;
    }
    return until > tx.now ? until : undefined;
  };
}
