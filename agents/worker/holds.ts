import { randomUUID } from "node:crypto";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Runtime } from "../../core/runtime/runtime.ts";

/** A hold is a lease that keeps a session's inputs for one agent on the worker that has the agent's process. */
export const holdName = (sessionId: string, agent: string): string => `hold:${sessionId}:${agent}`;

/** Names one process of one worker. */
export const newHolder = ({ processId }: Pick<Runtime, "processId">): string => `${processId}:${randomUUID()}`;

/** A condition on `sessions`: no other worker has a hold on its oldest input. */
export const isFreeFor = (workerId: string | SQL): SQL => sql`not exists (
  select from inbox join leases on leases.name = 'hold:' || inbox.session_id || ':' || (inbox.input->>'agent')
  where inbox.session_id = sessions.id and inbox.seq = sessions.done_seq + 1
    and leases.expires_at > now() and not starts_with(leases.holder, ${workerId}))`;

/** False for a null holder. */
export const isLost = (holder: SQLWrapper) => sql<boolean>`(${holder} is not null and not exists (
  select from leases where leases.holder = ${holder} and leases.expires_at > now()))`;
