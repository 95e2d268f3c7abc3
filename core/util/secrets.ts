import { createHash, timingSafeEqual } from "node:crypto";

const digest = (value: string): Buffer => createHash("sha256").update(value).digest();

/** Compares in constant time, through digests so that length does not show either. A missing secret matches nothing. */
export function sameSecret(a: string | undefined, b: string | undefined): boolean {
  if (!a || !b) return false;
  return timingSafeEqual(digest(a), digest(b));
}

/** The token in an `Authorization: Bearer TOKEN` header. */
export const bearerToken = (header: string | undefined): string | undefined =>
  header?.trim().match(/^Bearer +(\S.*)$/i)?.[1];
