import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";

const CHUNK_BYTES = 256 * 1024;

/** A file that has no name, so nobody else can open it and no crash leaves it behind. */
export async function scratchFile(folder: string): Promise<FileHandle> {
  const path = join(folder, `.dutyroom-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  await rm(path);
  return file;
}

/** From the start. Unlike a file stream it never closes the file, so a backup can be checked and then read again. */
export async function* chunksOf(file: FileHandle): AsyncGenerator<Buffer> {
  for (let position = 0; ; ) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}
