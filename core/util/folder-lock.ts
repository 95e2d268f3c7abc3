import { closeSync, mkdirSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

// Pinned in package.json: 1.6.0 crashes Node 20 as it loads.
const loadFileLocks = (): { tryLock(fd: number): boolean } => createRequire(import.meta.url)("fs-native-extensions");

/**
 * Creates the folder if need be and claims it, giving the function that lets go; undefined while it is held.
 * The kernel keeps the lock, so it ends with its process however that dies, and outlasts any freeze.
 */
export async function lockFolder(dir: string): Promise<(() => Promise<void>) | undefined> {
  const { tryLock } = loadFileLocks();
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  // The file is never removed: two processes could then each lock a different file of the same name.
  const fd = openSync(join(dir, ".lock"), "a", 0o600);
  let held = false;
  try {
    held = tryLock(fd);
  } finally {
    if (!held) closeSync(fd);
  }
  if (!held) return undefined;
  return async () => {
    if (held) closeSync(fd);
    held = false;
  };
}
