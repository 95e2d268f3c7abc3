import { lstat, readdir, readFile, readlink, realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import { describeError, Refusal } from "../../../../core/util/errors.ts";
import { badSource, checkSize, type Entry, type Tree } from "../tree.ts";

export async function folderTree(folder: string): Promise<Tree> {
  function unreadable(error: unknown): never {
    if (error instanceof Refusal) throw error;
    throw badSource(`${folder} cannot be read (${describeError(error)}). Give a folder on the gateway's machine.`);
  }
  const root = await realpath(folder).catch(unreadable);

  async function walk(path: string, found: Entry[]): Promise<Entry[]> {
    const stats = await lstat(join(root, path));
    if (stats.isDirectory()) {
      const names = (await readdir(join(root, path))).filter((name) => name !== ".git").sort();
      for (const name of names) await walk(posix.join(path, name), found);
      return found;
    }
    const plain = stats.mode & 0o100 ? "executable" : "file";
    found.push({ path, kind: stats.isFile() ? plain : stats.isSymbolicLink() ? "link" : "other", bytes: stats.size });
    checkSize(found.length, 0);
    return found;
  }

  return {
    async list(path) {
      const isReachedWithoutLinks = (await realpath(join(root, path)).catch(() => {})) === join(root, path);
      return isReachedWithoutLinks ? walk(path, []).catch(unreadable) : [];
    },
    async read(entries) {
      const contents: Buffer[] = [];
      for (const { path, kind } of entries) {
        const file = join(root, path);
        contents.push(await (kind === "link" ? readlink(file, "buffer") : readFile(file)).catch(unreadable));
      }
      return contents;
    },
  };
}
