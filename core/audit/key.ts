import { createHmac, randomBytes } from "node:crypto";
import { join } from "node:path";
import { readIfThere, replaceFile } from "./files.ts";

export const SHORTEST_AUDIT_KEY = 16;
export const SET_A_KEY = "Set DUTYROOM_AUDIT_KEY to the same long random text for every process.";
export const UNKEYED = `The audit log is unkeyed, so whoever can write to the database can rewrite it. ${SET_A_KEY}`;

export interface AuditKey {
  /** Stored with each entry, so that a wrong key is not taken for tampering. */
  id: string | null;
  sign(bytes: string): string;
}

/** With no secret the chain still shows accidents, but anyone can compute it. */
export function auditKeyOf(secret: string | undefined): AuditKey {
  const sign = (bytes: string) =>
    createHmac("sha256", secret ?? "")
      .update(bytes)
      .digest("hex");
  return { id: secret ? sign("key id").slice(0, 12) : null, sign };
}

export const keyFile = (dataDir: string): string => join(dataDir, "audit.key");

export const storedSecret = async (dataDir: string): Promise<string | undefined> =>
  (await readIfThere(keyFile(dataDir)))?.trim() || undefined;

/** For embedded mode, whose lock on the folder keeps two processes from each making one. */
export async function makeSecret(dataDir: string): Promise<string> {
  const made = randomBytes(32).toString("hex");
  await replaceFile(keyFile(dataDir), `${made}\n`);
  return made;
}
