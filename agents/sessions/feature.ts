import { sql } from "drizzle-orm";
import { theRow } from "../../core/db/rows.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { MOST_COUNTED, secondsSince } from "../../core/metrics/backlog.ts";
import type { Scrape } from "../../core/metrics/feature-metrics.ts";
import { hasWork } from "../../core/sessions/sessions.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import { sessionsRetention } from "./retention.ts";
import { sessionRoutes } from "./routes.ts";
/** Conversations as a whole: listing them, counting those that wait, and pruning old ones. */
export const sessionsFeature = defineFeature({
  retention: sessionsRetention,
  metrics: { read: readInbox },
  open: (runtime) => ({ routes: (server) => sessionRoutes(server, runtime) }),
});

/** An input behind its own session's run adds to the depth but not to the age, since more workers would not help it. */
async function readInbox({ db, now, gauge, queue }: Scrape): Promise<void> {
  const { id, doneSeq, lastSeq, parked, leasedUntil, activeAt } = sessions;
  const front = db
    .select({
      id,
      doneSeq,
      lastSeq,
      taken: sql`(${parked} or coalesce(${leasedUntil} > now(), false))`.as("taken"),
    })
    .from(sessions)
    .where(hasWork)
    .orderBy(activeAt)
    .limit(MOST_COUNTED)
    .as("front");
  const storedAt = db
    .select({ at: inbox.createdAt })
    .from(inbox)
    .where(sql`${inbox.sessionId} = front.id and ${inbox.seq} = front.done_seq + 1`);
  const figures = {
    depth: sql`coalesce(sum(last_seq - done_seq - taken::int), 0)`.mapWith(Number),
    running: sql`count(*) filter (where taken)`.mapWith(Number),
    oldestSeconds: secondsSince(sql`min(${storedAt}) filter (where not taken)`, now),
  };
  const backlog = theRow(await db.select(figures).from(front));
  await queue({ queue: "inbox" }, backlog);
  gauge("runs_active", "Runs under way, or waiting for tasks that they delegated").set(backlog.running);
}
