import { and, not, sql } from "drizzle-orm";
import { isBusy } from "../../core/retention/in-use.ts";
import { byAge, goesWith, isBefore, isIn, type Policy, rowCountOf, slicesOf } from "../../core/retention/policy.ts";
import { searchEntries } from "../../core/search/tables.ts";
import { sessionChats } from "../../core/sessions/tables.ts";
import { changes } from "../../ops/changes/tables.ts";
import { causes, lessons } from "../../ops/diagnosis/learning/tables.ts";
import { conclusions, diagnoses, looks, verdicts } from "../../ops/diagnosis/tables.ts";
import { alerts, incidents, timeline } from "../../ops/incidents/tables.ts";
import { escalations, overrides } from "../../ops/oncall/tables.ts";
import { silenceCopies, silencedAlerts, silences } from "../../ops/silences/tables.ts";

const period = "incidents";

const LIVE = sql`('open', 'acknowledged')`;

/** Its session becomes one like any other, which the policies for conversations then prune. */
const endedIncidents: Policy = {
  tables: [incidents, sessionChats],
  period,
  async *prune({ runtime: { db }, before }) {
    const isRecent = (time: string) => not(isBefore(sql.raw(time), before[period]));
    const isOver = and(
      sql`${incidents.status} not in ${LIVE}`,
      isBefore(sql`coalesce(${incidents.resolvedAt}, ${incidents.openedAt})`, before[period]),
      sql`not exists (select from timeline where incident_id = ${incidents.id} and ${isRecent("at")})`,
      sql`not exists (select from causes where incident_id = ${incidents.id} and ${isRecent("confirmed_at")})`,
      sql`not exists (select from sessions where id = ${incidents.sessionId} and ${isRecent("active_at")})`,
      sql`not exists (select from incidents other where other.related_to = ${incidents.id} and other.status in ${LIVE})`,
      not(isIn(lessons.incidentId, incidents.id)),
      not(isIn(silences.incidentId, incidents.id)),
      not(isBusy(incidents.sessionId)),
    );
    for await (const slice of slicesOf(db, incidents)) {
      yield await rowCountOf(
        db,
        sql`with gone as (delete from incidents where ${slice} and ${isOver} returning id),
              freed as (update sessions set incident = null, open = false where incident in (select id from gone) returning id),
              left_chats as (delete from session_chats where session_id in (select id from freed))
            select from gone`,
      );
    }
  },
};

/** Neither its alerts nor an Alertmanager have yet to hear that it ended, and the config would not bring it back. */
const isSilenceSettled = sql`sweep_at is null and config_key is null
  and not exists (select from silence_copies where silence_id = ${silences.id} and due_at is not null)`;

/** A change of the day before a live incident may be its cause. */
const precedesLiveIncidents = sql`${changes.at} < (
  select coalesce(min(started_at) - interval '1 day', 'infinity') from incidents where status in ${LIVE})`;

export const incidentPolicies: Policy[] = [
  byAge(period, silences.endsAt, isSilenceSettled),
  ...[silencedAlerts, silenceCopies].map(({ silenceId }) => goesWith(silences.id, silenceId)),
  endedIncidents,
  ...[alerts, timeline, escalations, diagnoses, looks, conclusions, verdicts, causes].map(({ incidentId }) =>
    goesWith(incidents.id, incidentId),
  ),
  byAge(period, searchEntries.at, sql`kind = 'incident'`, not(isIn(incidents.id, searchEntries.incident))),
  byAge(period, changes.at, precedesLiveIncidents),
  byAge(period, overrides.until),
];
