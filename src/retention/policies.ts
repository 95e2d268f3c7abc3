import { sql } from "drizzle-orm";
import { dailyUsage, usage } from "../../agents/usage/tables.ts";
import { noteSize } from "../../core/retention/growth.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge, onceExpired, type Policy } from "../../core/retention/policy.ts";
import { signIns } from "../../gateway/access/tables.ts";
import { oldAuditEntries } from "../../gateway/audit/retention.ts";
import { received } from "../../gateway/inbound/tables.ts";
import { codes } from "../../gateway/pairing/tables.ts";
import { alertDeliveries } from "../../ops/alerts/tables.ts";
import { recoveries } from "../../ops/incidents/tables.ts";
import { reports } from "../../ops/reports/tables.ts";
import { conversationPolicies } from "./conversations.ts";
import { incidentPolicies } from "./incidents.ts";

/** In the order of a sweep. Every table is either pruned here or listed in `NOT_SWEPT`, which a test checks. */
export const POLICIES: Policy[] = [
  onceExpired(signIns.expiresAt),
  onceExpired(codes.expiresAt),
  byAge("intake", received.at),
  byAge("intake", alertDeliveries.receivedAt, sql`state <> 'pending'`),
  byAge("intake", recoveries.heardAt),
  ...incidentPolicies,
  ...conversationPolicies,
  byAge("reports", reports.createdAt),
  byAge("usage", usage.at, isAtRest(usage.sessionId)),
  byAge("usage", dailyUsage.day),
  oldAuditEntries,
  noteSize,
];

/** The other tables, by the reason that age does not end their rows. */
export const NOT_SWEPT = {
  "a queue, whose rows go when they are done": [
    "jobs",
    "downloads",
    "errand_results",
    "plugin_requests",
    "schedule_proposals",
  ],
  "made by people, and theirs to remove": [
    ...["accounts", "access_requests", "api_keys", "pairings", "schedules", "memory_notes"],
    ...["lessons", "lesson_versions", "stored_playbooks", "plugins", "plugin_revisions", "plugin_files"],
  ],
  "the present state of something in the config": [
    ...["channel_health", "channel_memory", "channel_usage", "knowledge_files", "rota_states", "unread_notices"],
    ...["leases", "report_keys", "restores", "search_counters", "sweep_clock", "watchdogs"],
  ],
};
