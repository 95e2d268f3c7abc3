import { and, eq } from "drizzle-orm";
import { audit } from "../../core/audit/audit.ts";
import type { Address } from "../../core/chat/address.ts";
import type { Account } from "../../core/chat/directory.ts";
import { inlineCode } from "../../core/chat/markdown.ts";
import type { Actor, Role } from "../../core/chat/roles.ts";
import { notify } from "../../core/outbox/post.ts";
import { identify, linkAccount, unlinkAccount } from "../../core/people/accounts.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { accessRequests } from "./tables.ts";

export interface Link {
  account: Account;
  /** The `Actor.id` that the account is to act as. */
  to: string;
  allowedBy: Actor;
  /** Where its owner hears of it. */
  tell: Address[];
}

/** Returns the role that the account now has, or undefined for one that an admin has shut out. */
export async function makeLink(
  tx: Tx,
  { account, to, allowedBy, tell }: Link,
  actor: Actor,
): Promise<Role | undefined> {
  if (!(await linkAccount(tx, account, to))) return undefined;
  const { channel, user } = account;
  const written = `${channel}:${user}`;
  const { role } = await identify(tx, tx.directory, account, actor.name);
  // Granting a request that was left waiting would end the link.
  await tx.delete(accessRequests).where(and(eq(accessRequests.channel, channel), eq(accessRequests.user, user)));
  tx.record(undefined, { type: "access.granted", by: allowedBy, account: written, role });
  await audit(tx, { actor, action: "account.linked", details: { account: written, to, role } });
  await notify(tx, tell, (t) =>
    t(`${inlineCode(written)} is now linked to you.`, `${inlineCode(written)} 已与你关联。`),
  );
  return role;
}

/** Returns false when the account was linked to no other. */
export async function endLink(tx: Tx, account: Account, actor: Actor): Promise<boolean> {
  if (!(await unlinkAccount(tx, account))) return false;
  await audit(tx, { actor, action: "account.unlinked", details: { account: `${account.channel}:${account.user}` } });
  return true;
}
