import { sql } from "drizzle-orm";

// Written out, since drizzle leaves the table off a column in a select list, which a subquery would misread.
export const itsEvents = sql`from events where events.session_id = sessions.id`;

/** For a query on `sessions`. Given a bare comparison of the type, the planner would sort all of a session's events. */
export const sessionTitle = sql<string | null>`coalesce(
  (select title from incidents where incidents.id = sessions.incident),
  (select left(event->>'text', 200) ${itsEvents}
    and coalesce(event->>'type' = 'message.in', false) order by seq limit 1))`;
