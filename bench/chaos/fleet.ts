import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { freePort } from "../../test/support/daemon.ts";
import { type Script, startScriptedModel } from "../../test/support/scripted-model/server.ts";
import { startWebhookReceiver } from "../../test/support/webhook-receiver.ts";
import { SECRET, type Servers, says } from "../servers.ts";
import { startDisk } from "./disk.ts";

const ROLES = ["gateway", "gateway", "worker", "worker", "worker"];
/** Long enough that a worker has runs under way whenever it is killed or frozen. */
const THINKING_MS = 500;

/** Longer than any outage but the long one. */
export const GIVE_UP_AFTER_MS = 20_000;

export async function query<Row extends object>(url: string, text: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query<Row>(text).finally(() => client.end())).rows;
}

/** Echoes a message's last word, and proposes the write tool when told to restart something. */
export const script: Script = async ({ lastUserText, toolResults }) => {
  await sleep(THINKING_MS);
  const name = /restart (w\d+)$/.exec(lastUserText)?.[1];
  if (name && toolResults.length === 0) return { toolCalls: [{ name: "restart", args: { name } }] };
  return `re ${lastUserText.split(" ").at(-1)}`;
};

/** Two gateways and three workers on Postgres and Redis, with a chat and a model. */
export async function startFleet(servers: Servers, diskMb: number) {
  const [disk, server, redis] = [await startDisk(servers, diskMb), await servers.postgres(), await servers.redis()];
  await query(server.url, `create tablespace small location '${disk.path}'`);
  await query(server.url, "create database dutyroom tablespace small");
  const postgres = { ...server, url: new URL("dutyroom", server.url).href };
  const [chat, model] = [await startWebhookReceiver(SECRET), await startScriptedModel(script)];
  servers.afterwards(chat.stop, model.stop);
  const writesFile = join(servers.folder(), "writes");
  writeFileSync(writesFile, "");
  // The timeouts are what ends a hang, so they are set below the 20 s in which work must resume.
  const configOf = (edition: number) => `
    delivery = { timeout = "5s", give_up_after = "${GIVE_UP_AFTER_MS}ms" }
    incidents.storm_threshold = 1000
    channels.hook = { type = "webhook", secret = "${SECRET}", reply_url = "${chat.url}", default_role = "operator" }
    channels.pager${edition} = { type = "webhook", secret = "${SECRET}", reply_url = "${chat.url}" }
    people.alice = { role = "operator", accounts = ["hook:alice"] }
    escalations.night${edition} = { notify = ["person:alice"] }
    alert_sources.am${edition} = { type = "alertmanager", secret = "${SECRET}", deliver_to = ["pager${edition}:alerts"], escalation = "night${edition}", investigate = false }
    schedules.tick = { cron = "*/10 * * * * *", prompt = "Say tick", deliver_to = ["hook:reports"] }
    ${model.profileToml("main")}idle_timeout = "5s"
    prices = { input = 0, output = 0 }
    [tools.restart]
    description = "Restart a service"
    effect = "write"
    command = ["sh", "-c", 'echo "$2" >> "$1"; sleep 1', "sh", '${writesFile}', "{name}"]
    parameters = { name = { type = "string" } }`;
  const env = {
    ...{ PATH: process.env.PATH, DUTYROOM_DATABASE_URL: postgres.url, DUTYROOM_REDIS_URL: redis.url },
    ...{ DUTYROOM_ADMIN_TOKEN: SECRET, DUTYROOM_AUDIT_KEY: SECRET.repeat(2) },
  };

  const members = await Promise.all(
    ROLES.map(async (role, at) => {
      const [cwd, port] = [servers.folder(), await freePort()];
      const configure = (edition: number) =>
        writeFileSync(join(cwd, "config.toml"), `server = { port = ${port}, data_dir = '${cwd}' }${configOf(edition)}`);
      configure(1);
      const args = [resolve("dist/src/main.js"), "serve", "--config", "config.toml", "--role", role];
      const options = { cwd, env: { ...env, HOME: cwd }, isReady: says('"msg":"Ready"') };
      const daemon = await servers.start(process.execPath, args, options);
      return { ...daemon, configure, role, name: `${role} ${at + 1}`, dataDir: cwd, url: `http://127.0.0.1:${port}` };
    }),
  );
  const withRole = (wanted: string) => members.filter(({ role }) => role === wanted);
  return {
    /** The number in the names of the alert source, its channel and its policy. */
    edition: 1,
    disk,
    postgres,
    redis,
    chat,
    model,
    writesFile,
    members,
    gateways: withRole("gateway"),
    workers: withRole("worker"),
  };
}

export type Fleet = Awaited<ReturnType<typeof startFleet>>;
