import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";

const cardSchema = z.object({ url: z.string(), key: z.string() });

export type ServerCard = z.output<typeof cardSchema>;

const fileIn = (dataDir: string) => join(dataDir, "server.json");

/** Tells the command line where the server is. Whoever can read the data folder already has everything in it. */
export async function leaveCard(dataDir: string, card: ServerCard): Promise<() => Promise<void>> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeFile(fileIn(dataDir), JSON.stringify(card), { mode: 0o600 });
  return () => rm(fileIn(dataDir), { force: true });
}

export const readCard = (dataDir: string): Promise<ServerCard | undefined> =>
  readFile(fileIn(dataDir), "utf8")
    .then((text) => cardSchema.parse(JSON.parse(text)))
    .catch(() => undefined);

/** The server that runs on this data folder. A card left by one that was killed leads nowhere, and does not count. */
export async function findServer(dataDir: string): Promise<ServerCard | undefined> {
  const card = await readCard(dataDir);
  if (!card) return undefined;
  try {
    const headers = { authorization: `Bearer ${card.key}` };
    const response = await fetch(`${card.url}/api/channels`, { headers, signal: AbortSignal.timeout(10_000) });
    return response.status === 401 || response.status === 404 ? undefined : card;
  } catch {
    return undefined;
  }
}
