import { and, asc, desc, eq, isNotNull, lt, notInArray, sql } from "drizzle-orm";
import { audit, SERVER } from "../../core/audit/audit.ts";
import { formatDuration, later } from "../../core/clock.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import type { Worded } from "../../core/language.ts";
import type { Tx } from "../../core/runtime.ts";
import { labelsOf } from "../alerts/alert.ts";
import { formatMatcher, type Matcher } from "../alerts/matchers.ts";
import type { OpsConfig } from "../config.ts";
import { commitDeed, type Doer } from "../incidents/actions.ts";
import { isActive, severityRank } from "../incidents/alert-rows.ts";
import { isAcknowledged, lockIncident } from "../incidents/incidents.ts";
import { alerts, type Incident } from "../incidents/tables.ts";
import { configuredWindows, isLive } from "./active.ts";
import { matchesEverything } from "./config.ts";
import { copyAlerts, copyWindow, equalTo, withdrawCopies } from "./copies/plan.ts";
import { sweep } from "./sweep.ts";
import { type Silence, silencedAlerts, silences } from "./tables.ts";
import { describeSilence, nameOf, recordOf, showMatchers } from "./wording.ts";

const ALERTS_SHOWN = 5;

export type Outcome = { silence: Silence; say: Worded<string> } | { refusal: Worded<string> };

interface Window {
  matchers: Matcher[];
  startsAt: Date;
  endsAt: Date;
  reason: string;
}

const recordChange = (tx: Tx, { id }: Silence, change: "created" | "ended") =>
  tx.record(undefined, { type: "record.changed", kind: "silence", id: String(id), change });

/** Covers the alerts that fire in a locked incident now, by their identity, so that no other alert can fall under it. */
export async function silenceIncident(
  tx: Tx,
  config: OpsConfig,
  incident: Incident,
  doer: Doer,
  asked: { durationMs?: number; reason: string },
): Promise<Outcome> {
  const { id } = incident;
  const { default_duration, max_duration } = config.silences;
  const { durationMs = default_duration, reason } = asked;
  const isFiring = and(eq(alerts.incidentId, id), isActive);
  const firing = await tx.select().from(alerts).where(isFiring).orderBy(severityRank, asc(alerts.startedAt));
  // One that a person resolved while it fires would page again at its sender's next reminder.
  if (firing.length === 0) return { refusal: (t) => t(`#${id} is already over.`, `#${id} 已经结束。`) };
  const shown = firing.slice(0, ALERTS_SHOWN).map(({ alert }) => showMatchers(equalTo(labelsOf(alert))));
  const silence = theRow(
    await tx
      .insert(silences)
      .values({
        ...tx.redact({ reason, createdBy: doer.name }),
        incidentId: id,
        shown,
        notShown: firing.length - shown.length,
        origin: doer.from,
        startsAt: tx.now,
        endsAt: later(tx.now, Math.min(durationMs, max_duration)),
      })
      .returning(),
  );
  await tx.insert(silencedAlerts).select(
    tx
      .select({ silenceId: sql<number>`${silence.id}::int`.as("silence_id"), key: alerts.key })
      .from(alerts)
      .where(isFiring),
  );
  recordChange(tx, silence, "created");
  const onlyHere = await copyAlerts(tx, config, silence, firing);
  await sweep(tx, config, silence, id);

  const longest = formatDuration(max_duration);
  const say: Worded<string> = (t) =>
    [
      describeSilence(silence, config.incidents.timezone, t),
      durationMs > max_duration && t(`A silence lasts at most ${longest}.`, `静默最长 ${longest}。`),
      onlyHere > 0 &&
        t(
          `For ${onlyHere} of its alerts it holds only here, not in Alertmanager.`,
          `其中 ${onlyHere} 条告警仅在此处静默，未写入 Alertmanager。`,
        ),
      t(
        `Any other alert ${isAcknowledged(incident) ? "is still posted" : "still pages"}. To end it: /unsilence ${nameOf(silence)}`,
        `其他告警仍会通知。提前结束：/unsilence ${nameOf(silence)}`,
      ),
    ]
      .filter(Boolean)
      .join("\n\n");
  await commitDeed(tx, config, incident, doer, { kind: "silenced", text: recordOf(silence), say });
  return { silence, say };
}

export async function planWindow(tx: Tx, config: OpsConfig, doer: Doer, window: Window): Promise<Outcome> {
  const refusal = problemWith(tx, config, window);
  if (refusal) return { refusal };
  const startsAt = new Date(Math.max(window.startsAt.getTime(), tx.now.getTime()));
  const silence = theRow(await storeWindow(tx, config, doer, { ...window, startsAt, createdBy: doer.name }));
  return { silence, say: (t) => describeSilence(silence, config.incidents.timezone, t) };
}

function problemWith(tx: Tx, config: OpsConfig, { matchers, startsAt, endsAt }: Window): Worded<string> | undefined {
  const longest = formatDuration(config.silences.max_duration);
  if (matchesEverything(matchers))
    return (t) =>
      t(
        'That would match every alert, or nearly. Add a matcher such as service="db".',
        '这会匹配几乎所有告警。请加上匹配条件，如 service="db"。',
      );
  if (matchers.some(({ value }) => tx.redact(value) !== value))
    return (t) => t("A matcher holds a secret. Match on another label.", "匹配条件中含有密钥，请改用其他标签。");
  if (endsAt <= startsAt || endsAt <= tx.now)
    return (t) => t("The end must be in the future, and after the start.", "结束时间必须晚于现在和开始时间。");
  // Negated, so that an end too far off to be a date is refused as well.
  if (!(endsAt <= later(startsAt, config.silences.max_duration)))
    return (t) =>
      t(
        `A window lasts at most ${longest}. Shorten it, or raise silences.max_duration.`,
        `维护窗口最长 ${longest}。请缩短，或调高 silences.max_duration。`,
      );
  return undefined;
}

/** Stores nothing when it is a config's window that is stored already. */
async function storeWindow(
  tx: Tx,
  config: OpsConfig,
  { from, ...actor }: Doer,
  window: Window & { createdBy: string },
): Promise<Silence[]> {
  const { matchers, reason, createdBy } = window;
  const stored = await tx
    .insert(silences)
    .values({ ...window, ...tx.redact({ reason, createdBy, shown: [showMatchers(matchers)] }), origin: from })
    .onConflictDoNothing()
    .returning();
  for (const silence of stored) {
    recordChange(tx, silence, "created");
    await copyWindow(tx, config, silence, matchers);
    await sweep(tx, config, silence);
    const details = { silence: silence.id, text: recordOf(silence), matchers: matchers.map(formatMatcher) };
    await audit(tx, { actor, action: "silence.created", details });
  }
  return stored;
}

export async function endSilence(tx: Tx, config: OpsConfig, id: number, doer: Doer): Promise<Outcome> {
  const name = nameOf({ id });
  const [silence] = await tx
    .update(silences)
    .set({ endedAt: tx.now })
    .where(and(eq(silences.id, id), isLive(tx.now)))
    .returning();
  if (!silence)
    return {
      refusal: (t) =>
        t(`${name} is over, or never existed. /silences lists them.`, `${name} 已结束或不存在。用 /silences 查看。`),
    };
  const say: Worded<string> = (t) =>
    t(
      `${name} has ended. What still fires pages, unless it is acknowledged or under another silence.`,
      `${name} 已结束。仍在触发的告警将再次通知，已认领或另有静默的除外。`,
    );
  const incident = silence.incidentId ? await lockIncident(tx, silence.incidentId) : undefined;
  recordChange(tx, silence, "ended");
  await withdrawCopies(tx, silence);
  await sweep(tx, config, silence, incident?.id);
  if (incident) await commitDeed(tx, config, incident, doer, { kind: "silenced", text: recordOf(silence), say });
  const { from: _from, ...actor } = doer;
  await audit(tx, { actor, action: "silence.ended", details: { silence: id } });
  return { silence, say };
}

/** An edited window is a new one. It is stored before the old one ends, so that nothing pages in between. */
export async function followConfig(tx: Tx, config: OpsConfig): Promise<void> {
  const windows = configuredWindows(config);
  const keys = windows.map(({ configKey }) => configKey);
  const stored = await tx.select({ key: silences.configKey }).from(silences).where(isNotNull(silences.configKey));
  for (const window of windows) {
    if (window.endsAt > tx.now && !stored.some(({ key }) => key === window.configKey))
      await storeWindow(tx, config, SERVER, window);
  }
  const dropped = await tx
    .update(silences)
    .set({ configKey: null })
    .where(and(isNotNull(silences.configKey), notInArray(silences.configKey, keys)))
    .returning({ id: silences.id });
  for (const { id } of dropped) await endSilence(tx, config, id, SERVER);
}

/** Those in force or still to come, newest first. */
export function listSilences(
  db: Db,
  now: Date,
  { limit, before, incidentId }: { limit: number; before?: number; incidentId?: number },
): Promise<Silence[]> {
  const where = and(
    isLive(now),
    before === undefined ? undefined : lt(silences.id, before),
    incidentId === undefined ? undefined : eq(silences.incidentId, incidentId),
  );
  return db.select().from(silences).where(where).orderBy(desc(silences.id)).limit(limit);
}
