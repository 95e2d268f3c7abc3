import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { layerSetting, readLayers } from "../../core/config/layers.ts";
import { DEFAULT_DATA_DIR, expandHome } from "../../core/config/paths.ts";
import { valueAt } from "../../core/config/table.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { type ServerCard, send } from "./send.ts";

const DATA_DIR_KEY = ["server", "data_dir"];

const fileIn = (dataDir: string) => join(dataDir, "server.json");

/** Tells the command line where the server is. Whoever can read the data folder already has everything in it. */
export async function leaveCard(dataDir: string, card: ServerCard): Promise<() => Promise<void>> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeFile(fileIn(dataDir), JSON.stringify(card), { mode: 0o600 });
  return () => rm(fileIn(dataDir), { force: true });
}

export async function readCard(dataDir: string): Promise<ServerCard | undefined> {
  try {
    const { url, key } = JSON.parse(await readFile(fileIn(dataDir), "utf8"));
    return typeof url === "string" && typeof key === "string" ? { url, key } : undefined;
  } catch {
    return undefined;
  }
}

/** The server that runs on this data folder. A card left by one that was killed leads nowhere, and does not count. */
export async function findServer(dataDir: string): Promise<ServerCard | undefined> {
  const card = await readCard(dataDir);
  const answer = card && (await send(card, "/api/channels", { silenceMs: 10 * SECOND_MS }).catch(() => undefined));
  answer?.resume();
  return !answer || answer.statusCode === 401 || answer.statusCode === 404 ? undefined : card;
}

/**
 * The same, found by the config's one key that says where the folder is. Checking the rest would load every feature,
 * which takes longer than most commands do.
 */
export async function findServerOf(
  file: string | undefined,
): Promise<{ card: ServerCard; dataDir: string } | undefined> {
  const home = homedir();
  const { layers, failures } = await readLayers({ file, cwd: process.cwd(), home });
  const layer = layerSetting(layers, DATA_DIR_KEY);
  const written = valueAt(layer?.table, DATA_DIR_KEY) ?? DEFAULT_DATA_DIR;
  if (failures.length > 0 || typeof written !== "string") return undefined;
  const dataDir = resolve(layer?.projectDir ?? home, expandHome(written, home));
  const card = await findServer(dataDir);
  return card && { card, dataDir };
}
