import { join } from "node:path";
import { sql } from "drizzle-orm";
import { events } from "../../core/mirror/tables.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge, type RetentionRules } from "../../core/retention/policy.ts";
import { pruneDayFiles } from "./exporter.ts";

/** The newest line stays, since the next is numbered after it. */
const isNotNewestEvent = sql`${events.seq} < (select max(seq) from events)`;

export const mirrorRetention: RetentionRules = {
  sweep: { messages: [byAge("conversations", events.at, isNotNewestEvent, isAtRest(events.sessionId))] },
  filesInUse: sql`select event->'image'->>'fileId'
    from sessions home join sessions own on own.id = home.id or own.parent_id = home.id
    join events on session_id = own.id where home.incident is not null`,
  pruneFiles: ({ dataDir, before }) => pruneDayFiles(join(dataDir, "mirror"), before.mirror_files),
};
