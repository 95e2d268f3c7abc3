import { sql } from "drizzle-orm";
import { byAge, type RetentionRules } from "../../core/retention/policy.ts";
import { scheduleProposals, scheduleRuns, schedules } from "./tables.ts";

const isNotNewestRun = sql`exists (select from schedule_runs newer
  where newer.schedule_id = ${scheduleRuns.scheduleId} and newer.position > ${scheduleRuns.position})`;

export const schedulesRetention: RetentionRules = {
  sweep: {
    messages: [byAge("conversations", scheduleRuns.endedAt, sql`not busy and review_at is null`, isNotNewestRun)],
  },
  kept: { queues: [scheduleProposals], madeByPeople: [schedules] },
  busySessions: sql`select (commission->>'sessionId')::uuid from schedule_runs where busy`,
};
