import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Db } from "../../../core/db/store.ts";
import { filesOf, type Pin } from "./files.ts";
import { pluginFiles } from "./tables.ts";

const GONE = { recursive: true, force: true };

/** `root` is a copy of what the database holds. `data` is the plugin's own, and outlives an update. */
export const foldersOf = (dataDir: string, { plugin, revision }: Pin) => ({
  root: join(dataDir, "plugins", "files", `${plugin}@${revision}`),
  data: join(dataDir, "plugins", "data", plugin),
});

/** The folder appears whole or not at all, also where two processes share a data folder. */
export async function unpack(db: Db, dataDir: string, pin: Pin): Promise<void> {
  const { root, data } = foldersOf(dataDir, pin);
  if (existsSync(root)) return;
  for (const folder of [dirname(root), data]) await mkdir(folder, { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(join(dataDir, "plugins", "draft-"));
  try {
    for (const { path, content, executable } of await db.select().from(pluginFiles).where(filesOf(pin))) {
      await mkdir(dirname(join(draft, path)), { recursive: true });
      await writeFile(join(draft, path), content, { mode: executable ? 0o700 : 0o600 });
    }
    await rename(draft, root);
  } catch (error) {
    await rm(draft, GONE);
    if (!existsSync(root)) throw error;
  }
}

/** Deletes the files of what is not in force, and the data of what is not installed. */
export async function tidyFolders(dataDir: string, inForce: Pin[], installed: string[]): Promise<void> {
  const kept = [
    ...inForce.map((pin) => foldersOf(dataDir, pin).root),
    ...installed.map((plugin) => foldersOf(dataDir, { plugin, revision: "" }).data),
  ];
  for (const parent of ["files", "data"].map((kind) => join(dataDir, "plugins", kind))) {
    const folders = (await readdir(parent).catch(() => [])).map((name) => join(parent, name));
    for (const folder of folders.filter((one) => !kept.includes(one))) await rm(folder, GONE);
  }
}
