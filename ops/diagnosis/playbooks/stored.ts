import { asc, eq } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import { UsageError } from "../../../core/util/errors.ts";
import { type Playbook, parseStoredPlaybook, withUnfamiliar } from "./load.ts";
import { storedPlaybooks } from "./tables.ts";

/** Replaces all of an owner's playbooks, given as TOML by name. Throws a `UsageError` for a wrong one. */
export async function storePlaybooks(db: Db, owner: string, tomlByName: Record<string, string>): Promise<void> {
  const rows = Object.entries(tomlByName).map(([name, toml]) => ({ owner, name, toml }));
  for (const { name, toml } of rows) parseStoredPlaybook(name, toml);
  await db.delete(storedPlaybooks).where(eq(storedPlaybooks.owner, owner));
  if (rows.length > 0) await db.insert(storedPlaybooks).values(rows);
}

/** Read for each diagnosis, so every process follows a change at once. A stored one never takes the place of a file. */
export async function withStored(db: Db, files: Playbook[]): Promise<Playbook[]> {
  const [own, shipped] = [files.filter(({ builtIn }) => !builtIn), files.filter(({ builtIn }) => builtIn)];
  for (const { name, toml } of await db.select().from(storedPlaybooks).orderBy(asc(storedPlaybooks.owner))) {
    if ([...own, ...shipped].some((other) => other.name === name)) continue;
    try {
      own.push(withUnfamiliar(parseStoredPlaybook(name, toml), shipped));
    } catch (error) {
      // One that another release stored and this one cannot read must not stop the others.
      if (!(error instanceof UsageError)) throw error;
    }
  }
  return [...own, ...shipped];
}
