import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, open, readFile, rename } from "node:fs/promises";
import { dirname } from "node:path";

export const readIfThere = (file: string): Promise<string | undefined> =>
  readFile(file, "utf8").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
    return undefined;
  });

/** A crash leaves the old text or the new, never a part. Only the owner may read it. */
export async function replaceFile(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomUUID()}`;
  const handle = await open(draft, "w", 0o600);
  try {
    await handle.writeFile(text);
    await handle.sync();
  } finally {
    await handle.close();
  }
  await rename(draft, file);
}

/** Keeps a file that is in the way under a dated name, and returns that name. */
export async function setAside(file: string): Promise<string | undefined> {
  if (!existsSync(file)) return undefined;
  const aside = `${file}.until-${new Date().toISOString().replace(/[-:.]/g, "")}`;
  await rename(file, aside);
  return aside;
}
