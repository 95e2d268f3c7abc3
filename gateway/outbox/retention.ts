import { sql } from "drizzle-orm";
import { outbox } from "../../core/outbox/tables.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge, isBefore, type RetentionRules, type Sweep } from "../../core/retention/policy.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";

/** However short the period, somebody has this long after the last try to notice and send it again. */
const TIME_TO_RETRY_MS = 7 * DAY_MS;

const hasEnded = ({ now }: Sweep) =>
  sql`(state = 'sent' or state in ('unknown', 'failed') and ${isBefore(outbox.dueAt, later(now, -TIME_TO_RETRY_MS))})`;

export const outboxRetention: RetentionRules = {
  sweep: { messages: [byAge("conversations", outbox.createdAt, hasEnded, isAtRest(outbox.sessionId))] },
  busySessions: sql`select session_id from outbox where state = 'pending'`,
  filesInUse: sql`select message->'image'->>'fileId' from outbox where state = 'pending' or state in ('unknown', 'failed')`,
};
