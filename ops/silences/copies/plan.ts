import { and, eq, inArray } from "drizzle-orm";
import { MASK } from "../../../core/redact/spans.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import { watchdogs } from "../../alerts/tables.ts";
import { WATCHDOG_NAMES } from "../../alerts/watchdog.ts";
import { type AlertmanagersConfig, alertmanagersOf } from "../../clients/alertmanager/senders.ts";
import type { AlertRow } from "../../incidents/tables.ts";
import { compileMatchers, equalTo, formatMatchers, type Labels, type Matcher } from "../../labels/matchers.ts";
import type { ServicesConfig } from "../../services/catalogue.ts";
import { type Silence, silenceCopies } from "../tables.ts";
import { translateWindow } from "./translate.ts";

export const COPIES_JOB = "silence-copies";

/** Each alert takes a silence of its own there, since merged matchers would cover combinations that do not fire yet. */
const MOST_ALERTS_COPIED = 100;

/** Returns how many alerts came from an Alertmanager and cannot be silenced there. */
export async function copyAlerts(
  tx: Tx,
  config: AlertmanagersConfig,
  silence: Silence,
  rows: AlertRow[],
): Promise<number> {
  const alertmanagers = alertmanagersOf(config);
  if (alertmanagers.length === 0) return 0;
  const theirs = rows.filter(
    ({ source, alert }) => config.alert_sources[source]?.type === "alertmanager" && !alert.isOurs,
  );
  const uncopied = new Set(theirs);
  for (const { id, alert_sources } of alertmanagers) {
    const copied = theirs
      .filter(({ source, alert }) => alert_sources.includes(source) && isWhole(alert.labels))
      .slice(0, MOST_ALERTS_COPIED);
    for (const row of copied) uncopied.delete(row);
    // The sender's own labels: it knows nothing of the name and severity that we supply where they are missing.
    const matcherSets = copied.map(({ alert }) => equalTo(alert.labels));
    await planCopy(tx, silence, id, matcherSets);
  }
  return uncopied.size;
}

/** A masked label would match nothing there, and leaving it out would match too much. */
const isWhole = (labels: Labels): boolean => Object.keys(labels).length > 0 && !JSON.stringify(labels).includes(MASK);

/** Also replaces a copy that the catalogue has outdated. Returns whether there are Alertmanagers, and none can hold it. */
export async function copyWindow(
  tx: Tx,
  config: AlertmanagersConfig & ServicesConfig,
  silence: Silence,
): Promise<boolean> {
  const ids = alertmanagersOf(config).map(({ id }) => id);
  if (ids.length === 0) return false;
  const sets = await sparingWatchdogs(tx, translateWindow(config.services, silence.matchers ?? []));
  const printed = (matcherSets: Matcher[][]) => matcherSets.map(formatMatchers).join("\n");
  const copies = await tx
    .select()
    .from(silenceCopies)
    .where(and(eq(silenceCopies.silenceId, silence.id), inArray(silenceCopies.source, ids)));
  const current = copies.filter(({ matcherSets }) => printed(matcherSets) === printed(sets));
  for (const copy of copies) {
    if (!current.includes(copy) && copy.matcherSets.length > 0)
      await tx.update(silenceCopies).set({ matcherSets: [], dueAt: tx.now }).where(eq(silenceCopies.id, copy.id));
  }
  for (const id of ids) if (!current.some(({ source }) => source === id)) await planCopy(tx, silence, id, sets);
  return sets.length === 0;
}

/** Muted there, a Watchdog would be taken for lost, and page when the window ends. */
async function sparingWatchdogs(tx: Tx, sets: Matcher[][]): Promise<Matcher[][]> {
  const beating = (await tx.select({ alert: watchdogs.alert }).from(watchdogs)).map(({ alert }) => alert.labels);
  const spared: Matcher = { name: "alertname", operator: "!~", value: WATCHDOG_NAMES.join("|") };
  return sets.map((set) => (beating.some(compileMatchers(set)) ? [...set, spared] : set));
}

async function planCopy(tx: Tx, silence: Silence, source: string, matcherSets: Matcher[][]): Promise<void> {
  if (matcherSets.length === 0) return;
  await tx
    .insert(silenceCopies)
    .values({ silenceId: silence.id, source, matcherSets, exact: silence.matchers === null, dueAt: tx.now });
  tx.publish({ type: "nudge", job: COPIES_JOB });
}

export async function withdrawCopies(tx: Tx, { id }: Silence): Promise<void> {
  await tx.update(silenceCopies).set({ dueAt: tx.now, failures: 0 }).where(eq(silenceCopies.silenceId, id));
  tx.publish({ type: "nudge", job: COPIES_JOB });
}
