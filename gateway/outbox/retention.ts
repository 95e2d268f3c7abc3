import { sql } from "drizzle-orm";
import { outbox } from "../../core/outbox/tables.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { deleteInSlices, isBefore, type Policy, type RetentionRules } from "../../core/retention/policy.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";

/** However short the period, somebody has this long after the last try to notice and send it again. */
const TIME_TO_RETRY_MS = 7 * DAY_MS;

const oldDeliveries: Policy = {
  tables: [outbox],
  period: "conversations",
  prune(sweep) {
    const {
      runtime: { db },
      now,
      before,
    } = sweep;
    const isGivenUp = sql`state in ('unknown', 'failed') and ${isBefore(outbox.dueAt, later(now, -TIME_TO_RETRY_MS))}`;
    const isOld = sql`${isBefore(outbox.createdAt, before.conversations)} and ${isAtRest(outbox.sessionId)(sweep)}`;
    return deleteInSlices(db, outbox, sql`(state = 'sent' or ${isGivenUp}) and ${isOld}`);
  },
};

export const outboxRetention: RetentionRules = {
  sweep: { messages: [oldDeliveries] },
  busySessions: sql`select session_id from outbox where state = 'pending'`,
  filesInUse: sql`select message->'image'->>'fileId' from outbox where state = 'pending' or state in ('unknown', 'failed')`,
};
