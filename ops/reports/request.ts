import type { Phrase } from "../../core/tools/signs.ts";
import type { Scope } from "../incidents/teams/scope.ts";

/** One report that is wanted. It is plain JSON, so it can wait in a row. */
export interface ReportRequest {
  /** A UUID that stays the same however often the work is retried. It names the report's page. */
  id: string;
  /** A built-in report, or any other playbook. Absent for a report that is only an agent's answer. */
  playbook?: string;
  /** The schedule's name. */
  name: string;
  timezone: string;
  /** RFC 3339. `from` is the previous due time, and is absent on the first run. */
  period: { from?: string; to: string };
  /** The last report of the same schedule, to say what differs from it. */
  previousId?: string;
  /** Whose report it is. Absent for everybody's. */
  scope?: Scope;
  /** It is a catch-up after downtime, and says so. */
  late: boolean;
  /** It is for one direct chat, so only admins find it through the API. */
  isPrivate?: boolean;
  /** Holds its evidence, and is where replies to it continue. */
  sessionId: string;
}

/** What code found, before any model has seen it. */
export interface Findings {
  /** Something needs attention, or could not be checked. */
  wrong: boolean;
  /** What matters differs from the previous report. Readings that merely drift do not count. */
  changed: boolean;
  /** The findings as text for a model, with their evidence numbers. */
  brief: string;
}

/** What a model added to a report, or why none did, as a clause: "none is configured". */
export type Summary = { en: string; zh: string } | { missing: Phrase };
