import { type SQL, sql } from "drizzle-orm";
import type { AnyPgColumn } from "drizzle-orm/pg-core";
import type { Sweep } from "./policy.ts";

/** The rows that all features select under one name in their rules. */
export const selectedAs = (name: "busySessions" | "filesInUse", { rules }: Sweep): SQL =>
  sql.join(
    rules.flatMap((own) => own[name] ?? []),
    sql` union all `,
  );

/** Something is under way in the session, or waits for a person or a platform. */
export const isBusy = (sweep: Sweep, sessionId: AnyPgColumn | SQL): SQL =>
  sql`((${sessionId} in (${selectedAs("busySessions", sweep)})) is true)`;

/** Nothing of a session is pruned while it, or the one that it works for, is busy or an incident's. */
export const isAtRest =
  (sessionId: AnyPgColumn) =>
  (sweep: Sweep): SQL =>
    sql`not exists (
  select from sessions own left join sessions home on home.id = own.parent_id
  where own.id = ${sessionId} and (coalesce(own.incident, home.incident) is not null
    or ${isBusy(sweep, sql`coalesce(home.id, own.id)`)} or ${isBusy(sweep, sql`own.id`)}))`;
