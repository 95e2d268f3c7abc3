import { UsageError } from "../../core/util/errors.ts";
import { Client, Refused } from "../client/client.ts";
import { findServerOf } from "../client/local-server.ts";

/** What the server finds wrong with a request is bad usage. */
export function refusedAsUsage(error: unknown): never {
  throw error instanceof Refused && error.status === 400 ? new UsageError(error.message) : error;
}

/** The server named by DUTYROOM_URL, else the one on the data folder. */
async function findClient(configFile: string | undefined): Promise<Client | undefined> {
  const { DUTYROOM_URL: url, DUTYROOM_API_KEY, DUTYROOM_ADMIN_TOKEN } = process.env;
  if (url) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new UsageError("DUTYROOM_URL must be a whole address, such as https://dutyroom.example.com.");
    }
    const key = DUTYROOM_API_KEY ?? DUTYROOM_ADMIN_TOKEN;
    if (!key) throw new UsageError("DUTYROOM_URL is set, so set DUTYROOM_API_KEY to a key of that server.");
    return new Client({ url: url.replace(/\/+$/, ""), key });
  }
  const running = await findServerOf(configFile);
  return running && new Client(running.card, running.dataDir);
}

/** Returns nothing if no server runs. */
export async function withRunningServer<Result>(
  configFile: string | undefined,
  work: (client: Client) => Promise<Result>,
): Promise<Result | undefined> {
  const client = await findClient(configFile);
  return client && work(client);
}

/** Uses the running server, else one started just for `work`. */
export async function withClient(
  configFile: string | undefined,
  work: (client: Client) => Promise<void>,
): Promise<void> {
  const client = await findClient(configFile);
  if (client) return work(client);

  const { loadSettings } = await import("../config.ts");
  const settings = await loadSettings(configFile);
  const { startApp } = await import("../app.ts");
  const server = { ...settings.config.server, host: "127.0.0.1", port: 0, log_level: "error" as const };
  const app = await startApp({ ...settings, config: { ...settings.config, server } }, { role: "visitor" });
  await work(new Client({ url: app.url ?? "", key: app.keys.localKey })).finally(app.stop);
}
