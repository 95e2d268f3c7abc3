import { createHash } from "node:crypto";

/** Text that ends in a URL's password, placed so that a cut at `length` leaves its start and no way to know it. */
export const passwordAcross = (length: number): string =>
  `${"x".repeat(length - 60)} postgres://app:hunter${"q".repeat(80)}@db`;

const madeUp = createHash("shake256", { outputLength: 1218 }).update("no real key").digest("base64");

/** The lines between a made-up private key's first and last. The last of them is short and has no padding. */
export const KEY_BODY: string[] = madeUp.match(/.{1,64}/g) ?? [];
export const KEY_LINES = ["-----BEGIN PRIVATE KEY-----", ...KEY_BODY, "-----END PRIVATE KEY-----"];

/** Every stretch of twelve characters of that key which the text holds. */
export const keyPartsIn = (text: string): string[] =>
  (madeUp.match(/.{12}/g) ?? []).filter((part) => text.replace(/\s/g, "").includes(part));
