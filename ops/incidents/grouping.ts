import { and, count, desc, eq, gt, ne, sql } from "drizzle-orm";
import { later, MINUTE_MS } from "../../core/clock.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Tx } from "../../core/runtime.ts";
import { clip, oneLine } from "../../core/text.ts";
import { type Alert, digestOf, isWorse } from "../alerts/alert.ts";
import type { Tracked } from "./news.ts";
import type { Routed } from "./routing.ts";
import { incidents } from "./tables.ts";

const STORM_WINDOW_MS = MINUTE_MS;
/** Cards, beyond the threshold, for critical alerts that arrive by themselves during a storm. */
const EXCEPTIONS = 5;

export interface Newcomer {
  row: Tracked;
  routed: Routed;
  /** It came in a request with few others. */
  alone: boolean;
}

type Group = [Newcomer, ...Newcomer[]];

/** Gives each new alert an incident: its group's, a new one, or in a storm the one that stands for them all. */
export async function house(tx: Tx, newcomers: Newcomer[], stormThreshold: number): Promise<void> {
  const groups = gather(newcomers, ({ routed }) => routed.group);
  const joinable = await joinableIncidents(tx, [...groups.keys()]);
  const homeless: Group[] = [];
  for (const [key, group] of groups) {
    const id = joinable.get(key);
    if (id) await join(tx, id, group, group[0].routed.groupWindowMs);
    else homeless.push(group);
  }
  for (const [audience, wave] of gather(homeless, (group) => audienceOf(group, tx.now))) {
    await houseWave(tx, digestOf(audience), wave, stormThreshold);
  }
}

/** Groups that would each open an incident in the same chats. */
async function houseWave(tx: Tx, audience: string, wave: Group[], threshold: number): Promise<void> {
  const lately = and(
    eq(incidents.audience, audience),
    eq(incidents.storm, false),
    gt(incidents.openedAt, later(tx.now, -STORM_WINDOW_MS)),
  );
  const { opened } = theRow(await tx.select({ opened: count() }).from(incidents).where(lately));
  // An incident has one escalation policy, so each policy has its own storm, or only one team would be paged.
  const stormOf = ({ routed: { escalation } }: Newcomer) => `${audience}${escalation ? `:${escalation}` : ""}`;
  const storms = await joinableIncidents(tx, [...new Set(wave.flat().map(stormOf))]);
  const isStorm = storms.size > 0 || opened + wave.length > threshold;
  const standsOut = (group: Group) => group.some(({ row, alone }) => alone && row.severity === "critical");
  const exceptions = Math.max(0, Math.min(EXCEPTIONS, threshold + EXCEPTIONS - opened));
  const apart = new Set(isStorm ? wave.filter(standsOut).slice(0, exceptions) : wave);

  for (const group of apart) {
    const { routed } = group[0];
    const id = await open(tx, group, { group: routed.group, audience, service: routed.service });
    await join(tx, id, group, routed.groupWindowMs);
  }
  for (const [key, storm] of gather(wave.filter((group) => !apart.has(group)).flat(), stormOf)) {
    const id = storms.get(key) ?? (await open(tx, storm, { group: key, audience, storm: true, title: "Alert storm" }));
    await join(tx, id, storm, STORM_WINDOW_MS);
  }
}

export const titleFor = ({ name, summary }: Alert, isAlone: boolean): string =>
  clip(oneLine(summary && summary !== name && isAlone ? `${name}: ${summary}` : name), 200);

async function open(
  tx: Tx,
  group: Group,
  details: Partial<typeof incidents.$inferInsert> & { group: string; audience: string },
) {
  const { row, routed } = group.reduce((worst, next) =>
    isWorse(next.row.severity, worst.row.severity) ? next : worst,
  );
  const values = {
    title: titleFor(row.alert, group.length === 1),
    severity: row.severity,
    status: "open",
    owes: "opened",
    targets: routed.targets,
    agent: routed.agent,
    investigation: routed.investigate ? "wanted" : null,
    escalation: routed.escalation,
    startedAt: new Date(
      group.reduce((earliest, { row }) => Math.min(earliest, row.startedAt.getTime()), tx.now.getTime()),
    ),
    openedAt: tx.now,
    joinableUntil: tx.now,
  } satisfies Partial<typeof incidents.$inferInsert>;
  return theRow(
    await tx
      .insert(incidents)
      .values({ ...values, ...details })
      .returning({ id: incidents.id }),
  ).id;
}

async function join(tx: Tx, id: number, group: Group, windowMs: number): Promise<void> {
  for (const { row } of group) row.incidentId = id;
  const added = group.filter(({ row }) => row.formerIncidentId !== id).length;
  const grown = { alertCount: sql`${incidents.alertCount} + ${added}`, joinableUntil: later(tx.now, windowMs) };
  await tx.update(incidents).set(grown).where(eq(incidents.id, id));
}

async function joinableIncidents(tx: Tx, groups: string[]): Promise<Map<string, number>> {
  if (groups.length === 0) return new Map();
  const rows = await tx
    .selectDistinctOn([incidents.group], { group: incidents.group, id: incidents.id })
    .from(incidents)
    .where(
      and(
        sql`${incidents.group} = any(string_to_array(${groups.join()}, ','))`,
        gt(incidents.joinableUntil, tx.now),
        ne(incidents.status, "resolved"),
      ),
    )
    .orderBy(incidents.group, desc(incidents.id));
  return new Map(rows.map(({ group, id }) => [group, id]));
}

/** Silenced alerts make no noise, so they are counted apart. */
const audienceOf = ([{ routed, row }]: Group, now: Date): string =>
  JSON.stringify([routed.targets.toSorted(), row.silencedUntil !== null && row.silencedUntil > now]);

export function gather<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const gathered = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!gathered.get(key)?.push(item)) gathered.set(key, [item]);
  }
  return gathered;
}
