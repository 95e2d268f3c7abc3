import { hasEmbeddedDatabase, withStore } from "../../core/backup/store.ts";
import { type Stored, storedIn } from "../../gateway/storage/stored.ts";
import { Client } from "../cli/client.ts";
import type { ServerCard } from "../cli/send.ts";
import type { Settings } from "../config.ts";

/** Undefined while nothing is stored. Only its server can read an embedded database that is in use. */
export async function readStored(settings: Settings, running: ServerCard | undefined): Promise<Stored | undefined> {
  if (!settings.cluster && running) return new Client(running).json<Stored>("/api/storage");
  if (!settings.cluster && !hasEmbeddedDatabase(settings)) return undefined;
  const stored = await withStore(settings, ({ db }) => storedIn(db));
  return stored.bytes > 0 ? stored : undefined;
}
