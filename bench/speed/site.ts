import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { request } from "undici";
import { freePort } from "../../test/support/daemon.ts";
import { HEADERS, SECRET, Servers, says } from "../servers.ts";
import { ANSWER, type Outside } from "./outside.ts";

export type Mode = "embedded" | "cluster";

export interface Plan {
  mode: Mode;
  outside: Outside;
  bare?: boolean;
  concurrency?: number;
  /** Joins the config. */
  toml?: string;
}

/** A new installation of the product or of the bare pipeline: one process, or a gateway and a worker. */
async function openSite(servers: Servers, { mode, outside, bare, concurrency = 32, toml = "" }: Plan) {
  const [cwd, port] = [servers.folder(), await freePort()];
  const databaseUrl = mode === "cluster" ? (await servers.postgres()).url : undefined;
  const env = {
    ...{ HOME: cwd, NODE_OPTIONS: process.env.BENCH_NODE_OPTIONS, DUTYROOM_ADMIN_TOKEN: SECRET },
    ...(databaseUrl && { DUTYROOM_DATABASE_URL: databaseUrl, DUTYROOM_REDIS_URL: (await servers.redis()).url }),
  };
  writeFileSync(
    join(cwd, "config.toml"),
    `server = { port = ${port}, data_dir = '${cwd}' }
     worker.concurrency = ${concurrency}
     channels.hook = { type = "webhook", secret = "${SECRET}", reply_url = "${outside.url}/chat", default_role = "viewer" }
     profiles.main = { provider = "openai_compatible", model_id = "bench", base_url = "${outside.url}/v1", api_key = "${SECRET}", prices = { input = 0, output = 0 } }
     ${toml}`,
  );
  const processes = [];
  for (const role of databaseUrl ? ["gateway", "worker"] : ["all"]) {
    const args = bare
      ? [resolve("bench/dist/bench/speed/bare.js"), role, `${port}`, `${outside.url}/chat`]
      : [resolve("dist/src/main.js"), "serve", "--config", "config.toml", "--role", role];
    const isReady = says('"msg":"Ready"');
    processes.push({
      role,
      ...(await servers.start(process.execPath, args, { cwd, env, isReady, stopSignal: "SIGTERM" })),
    });
  }
  const url = `http://127.0.0.1:${port}`;

  /** Resolves once the message is accepted. `answered` then gives the milliseconds from sending it to its reply. */
  async function say(chat: string) {
    const [id, sentAt] = [randomUUID(), performance.now()];
    const answered = outside.answerTo(id).then((text) => {
      if (!bare && text !== ANSWER) throw new Error(`The model's answer did not arrive; this did: ${text}`);
      return performance.now() - sentAt;
    });
    const body = JSON.stringify({ id, chat, user: `user-of-${chat}`, text: "How is checkout doing this morning?" });
    const response = await request(`${url}/channels/hook`, { method: "POST", headers: HEADERS, body });
    const said = await response.body.text();
    if (response.statusCode !== 202) throw new Error(`A message was answered with ${response.statusCode}: ${said}`);
    return { answered };
  }
  return { url, processes, say, store: { dataDir: cwd, databaseUrl } };
}

export type Site = Awaited<ReturnType<typeof openSite>>;

export async function onSite<T>(plan: Plan, measure: (site: Site) => Promise<T>): Promise<T> {
  const servers = new Servers();
  try {
    return await measure(await openSite(servers, plan));
  } finally {
    await servers.stop();
  }
}
