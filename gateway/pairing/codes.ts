import { randomInt } from "node:crypto";
import { and, eq, lt } from "drizzle-orm";
import type { CommandCall } from "../../core/commands/command.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import { codes } from "./tables.ts";

export const CODE_MINUTES = 10;

/** Nothing that a phone's keyboard or a tired eye confuses. */
const ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789";
const LENGTH = 10;

export type Code = typeof codes.$inferSelect;

export async function issueCode(
  { tx, session, shared = session, actor, origin }: CommandCall,
  purpose: Code["purpose"],
): Promise<string> {
  const code = Array.from({ length: LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
  const { ref: _ref, ...issuedIn } = origin;
  const expiresAt = later(tx.now, CODE_MINUTES * MINUTE_MS);
  await tx.delete(codes).where(lt(codes.expiresAt, tx.now));
  await tx.insert(codes).values({ code, purpose, sessionId: shared.id, issuedBy: actor, issuedIn, expiresAt });
  return code;
}

const isCode = (typed: string, purpose: Code["purpose"]) =>
  and(eq(codes.code, typed.toUpperCase().replace(/[^A-Z0-9]/g, "")), eq(codes.purpose, purpose));

/** Finds a live code and locks it, so that of two who race for it only the first can spend it. */
export async function findCode(tx: Tx, typed: string, purpose: Code["purpose"]): Promise<Code | undefined> {
  const [found] = await tx.select().from(codes).where(isCode(typed, purpose)).for("update");
  return found && found.expiresAt > tx.now ? found : undefined;
}

export async function spendCode(tx: Tx, typed: string, purpose: Code["purpose"]): Promise<void> {
  await tx.delete(codes).where(isCode(typed, purpose));
}
