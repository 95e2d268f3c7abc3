import { createHash, randomBytes } from "node:crypto";
import { and, eq } from "drizzle-orm";
import { type Attempt, attempts } from "../../core/outbox/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { isAnswerable, ownerOf } from "./acknowledge.ts";

const hashOf = (token: string): string => createHash("sha256").update(token).digest("base64url");

/** Of letters and digits alone, since phones leave a closing - or _ out of a link. */
export function newLink(publicUrl: string): { url: string; hash: string } {
  const token = BigInt(`0x${randomBytes(16).toString("hex")}`).toString(36);
  return { url: `${publicUrl}/ack/${token}`, hash: hashOf(token) };
}

/** Nothing for a link that is wrong, used or expired, or whose contact has been removed. */
export async function attemptLinkedBy(tx: Tx, token: string): Promise<Attempt | undefined> {
  const [attempt] = await tx
    .select()
    .from(attempts)
    .where(and(eq(attempts.linkHash, hashOf(token)), isAnswerable(tx.now)));
  return attempt && (await ownerOf(tx, attempt)) ? attempt : undefined;
}

/** A backup may be from before a link or a code was used. */
export async function endLinksAndCodes(tx: Tx): Promise<void> {
  await tx.update(attempts).set({ linkHash: null, replyCode: null }).where(isAnswerable(tx.now));
}
