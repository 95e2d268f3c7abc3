import { and, eq, lt, sql } from "drizzle-orm";
import { theRow } from "../db/rows.ts";
import type { Db } from "../db/store.ts";
import type { RetentionRules } from "../retention/policy.ts";
import type { EntryName } from "./entries.ts";
import { configEntries, configProcesses, configState } from "./tables.ts";

export type StoredEntry = typeof configEntries.$inferSelect;
export type ConfigState = Omit<typeof configState.$inferSelect, "id">;
export type Digests = ConfigState["digests"];
export type ProcessReport = Omit<typeof configProcesses.$inferSelect, "seenAt">;

export const entriesRetention: RetentionRules = {
  kept: { madeByPeople: [configEntries], presentState: [configState, configProcesses] },
};

/** For a job's `follows`. */
export const CONFIG_REVISION = sql`select ${configState.revision} from ${configState} where ${configState.id} = 1`;

/** The job by which a process follows the config, and so the name of the nudge. */
export const FOLLOW_CONFIG = "config:follow";

export const readState = async (db: Db): Promise<ConfigState> =>
  (await db.select().from(configState))[0] ?? { revision: 0, reloadedAt: 0, digests: {} };

/** Also locks it until the transaction ends, so that changes of the config follow one another. */
export const setState = async (db: Db, set: Partial<ConfigState>): Promise<ConfigState> =>
  theRow(
    await db
      .insert(configState)
      .values(set)
      .onConflictDoUpdate({ target: configState.id, set: { id: 1, ...set } })
      .returning(),
  );

export const lockState = (db: Db): Promise<ConfigState> => setState(db, {});

/** In the order in which they were made. */
export const storedEntries = (db: Db): Promise<StoredEntry[]> =>
  db.select().from(configEntries).orderBy(configEntries.position);

const isEntry = ({ section, id }: EntryName) => and(eq(configEntries.section, section), eq(configEntries.id, id));

export async function saveEntry(db: Db, entry: StoredEntry): Promise<void> {
  const target = [configEntries.section, configEntries.id];
  await db.insert(configEntries).values(entry).onConflictDoUpdate({ target, set: entry });
}

export async function deleteEntry(db: Db, name: EntryName): Promise<void> {
  await db.delete(configEntries).where(isEntry(name));
}

/** Also forgets the processes that have not reported for `goneAfterMs`, by the database's clock. */
export async function saveReport(db: Db, report: ProcessReport, goneAfterMs: number): Promise<void> {
  const row = { ...report, seenAt: sql`now()` };
  await db.insert(configProcesses).values(row).onConflictDoUpdate({ target: configProcesses.id, set: row });
  await db.delete(configProcesses).where(lt(configProcesses.seenAt, sql`now() - ${`${goneAfterMs} ms`}::interval`));
}

export const processReports = (db: Db): Promise<ProcessReport[]> =>
  db.select().from(configProcesses).orderBy(configProcesses.name);

export async function withdrawReport(db: Db, processId: string): Promise<void> {
  await db.delete(configProcesses).where(eq(configProcesses.id, processId));
}
