import { z } from "zod";
import { awaitedKeyId, usualKeyId } from "../../core/backup/first-start.ts";
import { hasEmbeddedDatabase, withStore } from "../../core/backup/store.ts";
import { hasTable } from "../../core/db/catalogue.ts";
import type { Db } from "../../core/db/store.ts";
import { growthOf, growthSchema } from "../../core/retention/growth.ts";
import { Client } from "../cli/client.ts";
import type { ServerCard } from "../cli/local-server.ts";
import type { Settings } from "../config.ts";

export const storedSchema = growthSchema.extend({
  awaitedAuditKey: z.string().optional().describe("The id of the key that the audit log waits for"),
  auditKeyId: z
    .string()
    .optional()
    .describe("The id of the key that the audit log is signed with, if it waits for none"),
});

export type Stored = z.output<typeof storedSchema>;

/** The database may have yet to be migrated. */
export const storedIn = async (db: Db): Promise<Stored> => ({
  ...(await growthOf(db)),
  ...((await hasTable(db, "restores")) && {
    awaitedAuditKey: await awaitedKeyId(db),
    auditKeyId: await usualKeyId(db),
  }),
});

/** Undefined while nothing is stored. Only its server can read an embedded database that is in use. */
export async function readStored(settings: Settings, running: ServerCard | undefined): Promise<Stored | undefined> {
  if (!settings.cluster && running) return new Client(running).json<Stored>("/api/storage");
  if (!settings.cluster && !hasEmbeddedDatabase(settings)) return undefined;
  const stored = await withStore(settings, ({ db }) => storedIn(db));
  return stored.bytes > 0 ? stored : undefined;
}
