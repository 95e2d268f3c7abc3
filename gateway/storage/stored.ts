import { z } from "zod";
import { awaitedKeyId, usualKeyId } from "../../core/backup/first-start.ts";
import { hasTable } from "../../core/db/catalogue.ts";
import type { Db } from "../../core/db/store.ts";
import { growthOf, growthSchema } from "../../core/retention/growth.ts";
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
