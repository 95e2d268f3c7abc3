import { and, asc, eq } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import { decodeText } from "../../../core/util/decode.ts";
import { pluginFiles, type Revision } from "./tables.ts";

export type Pin = Pick<Revision, "plugin" | "revision">;

export const FILE_CHANGES = ["added", "changed", "removed"] as const;

export interface FileChange {
  path: string;
  change: (typeof FILE_CHANGES)[number];
}

const LONGEST_DIFF = 1_000_000;
const MOST_EDITS = 2000;

export const filesOf = ({ plugin, revision }: Pin) =>
  and(eq(pluginFiles.plugin, plugin), eq(pluginFiles.revision, revision));

export async function listFiles(db: Db, pin: Pin) {
  const { path, executable, digest } = pluginFiles;
  return db.select({ path, executable, digest }).from(pluginFiles).where(filesOf(pin)).orderBy(asc(path));
}

/** Empty when there is no such file. */
export async function readStoredFile(db: Db, pin: Pin, path: string): Promise<Buffer> {
  const [file] = await db
    .select()
    .from(pluginFiles)
    .where(and(filesOf(pin), eq(pluginFiles.path, path)));
  return file?.content ?? Buffer.alloc(0);
}

export async function changedFiles(db: Db, from: Pin | undefined, to: Pin): Promise<FileChange[]> {
  const marks = async (pin?: Pin) =>
    new Map((pin ? await listFiles(db, pin) : []).map(({ path, digest, executable }) => [path, digest + executable]));
  const [before, after] = [await marks(from), await marks(to)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort()
    .map((path) => ({ path, change: after.has(path) ? (before.has(path) ? "changed" : "added") : "removed" }));
}

/** A unified diff. Without `from` it shows every file, so that the scripts behind a command can be read. */
export async function diffOf(db: Db, from: Pin | undefined, to: Pin): Promise<string> {
  const { createTwoFilesPatch } = await import("diff");
  let diff = "";
  for (const { path, change } of await changedFiles(db, from, to)) {
    const before = from ? decodeText(await readStoredFile(db, from, path)) : "";
    const after = decodeText(await readStoredFile(db, to, path));
    const isShown = !(before + after).includes("\0") && diff.length + after.length < LONGEST_DIFF;
    const options = { context: 2, maxEditLength: before && after ? MOST_EDITS : LONGEST_DIFF };
    const patch =
      isShown && createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, options);
    diff += patch ? patch.replace(/^=+\n/, "") : `${path} was ${change}, and is binary or too long to show.\n`;
  }
  return diff;
}
