import { sql } from "drizzle-orm";
import type { Account, Directory } from "../../core/chat/directory.ts";
import type { Actor, Role } from "../../core/chat/roles.ts";
import type { Db } from "../../core/db/store.ts";
import { identify } from "../../core/people/accounts.ts";

const STORED_KEY = /^key:([\da-f-]{36})$/;

/** The role that someone who acted earlier has now. A key from the environment or the terminal keeps its own. */
export async function currentRole(db: Db, directory: Directory, actor: Actor, account?: Account): Promise<Role> {
  if (account) return (await identify(db, directory, account, actor.name)).role;
  if (directory.isRemoved(actor.id)) return "none";
  const keyId = STORED_KEY.exec(actor.id)?.[1];
  if (!keyId) return actor.role;
  // The table is declared beside the HTTP server, which core may not import.
  const [key] = await db
    .select({ role: sql<Role>`role` })
    .from(sql`api_keys`)
    .where(sql`id = ${keyId} and revoked_at is null and (expires_at is null or expires_at > now())`);
  return key?.role ?? "none";
}
