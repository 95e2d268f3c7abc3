import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { freePort, startDaemon } from "../test/support/daemon.ts";
import { requireProgram } from "../test/support/programs.ts";
import { startWebhookReceiver } from "../test/support/webhook-receiver.ts";

export const SECRET = "secret-of-the-benchmark";

export const HEADERS = { authorization: `Bearer ${SECRET}`, "content-type": "application/json" };

export const says = (words: string) => (output: string) => output.includes(words);

/** Postgres refuses to run as root. */
export function postgresUser() {
  const nobody = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  return process.getuid?.() === 0 ? { uid: nobody("-u"), gid: nobody("-g") } : undefined;
}

/** Real servers on loopback, all stopped and removed by `stop`. */
export class Servers {
  readonly #undo: (() => Promise<void>)[] = [];

  async alertmanager() {
    const [cwd, address] = [this.folder(), `127.0.0.1:${await freePort()}`];
    const config = "route: { receiver: nobody, group_by: [alertname] }\nreceivers: [{ name: nobody }]\n";
    writeFileSync(join(cwd, "alertmanager.yml"), config);
    const flags = ["--config.file=alertmanager.yml", "--storage.path=data", "--cluster.listen-address="];
    const url = `http://${address}`;
    await this.start(requireProgram("alertmanager"), [...flags, `--web.listen-address=${address}`], {
      cwd,
      isReady: async () => (await fetch(`${url}/-/ready`).catch(() => undefined))?.ok === true,
    });
    return url;
  }

  /** The built program on a Postgres and a Redis of its own. */
  async dutyroom() {
    const [databaseUrl, redisUrl] = [(await this.postgres()).url, (await this.redis()).url];
    const env = { DUTYROOM_DATABASE_URL: databaseUrl, DUTYROOM_REDIS_URL: redisUrl };
    return { ...(await this.serve({ env })), databaseUrl };
  }

  /** The program built in `checkout`. Its Alertmanager source `am` posts incidents to `chat`, and investigates none. */
  async serve({ checkout = ".", toml = "", env = {}, dataDir: cwd = this.folder() }) {
    const [port, chat] = [await freePort(), await startWebhookReceiver(SECRET)];
    this.afterwards(chat.stop);
    const config = `server = { port = ${port}, data_dir = '${cwd}' }
      channels.hook = { type = "webhook", secret = "${SECRET}", reply_url = "${chat.url}" }
      alert_sources.am = { type = "alertmanager", secret = "${SECRET}", deliver_to = ["hook:ops"], investigate = false }
      ${toml}`;
    writeFileSync(join(cwd, "config.toml"), config);
    const args = [resolve(checkout, "dist/src/main.js"), "serve", "--config", "config.toml"];
    const program = await this.start(process.execPath, args, {
      cwd,
      env: { HOME: cwd, DUTYROOM_ADMIN_TOKEN: SECRET, ...env },
      isReady: says('"msg":"Ready"'),
      stopSignal: "SIGTERM",
    });
    return { url: `http://127.0.0.1:${port}`, chat, program };
  }

  afterwards(...undo: (() => Promise<void>)[]) {
    this.#undo.push(...undo);
  }

  async stop() {
    for (const undo of this.#undo.splice(0).reverse()) await undo();
  }

  /** With its default settings, so every commit is flushed to disk. */
  async postgres() {
    const [initdb, cwd, port] = [realpathSync(requireProgram("postgres")), this.folder(), await freePort()];
    const user = postgresUser();
    if (user) chownSync(cwd, user.uid, user.gid);
    const options = { cwd, env: { LC_ALL: "C" }, ...user };
    execFileSync(initdb, ["-D", cwd, "-U", "postgres", "-A", "trust", "-E", "UTF8"], options);
    const daemon = await this.start(
      join(dirname(initdb), "postgres"),
      ["-D", cwd, "-h", "127.0.0.1", "-p", `${port}`, "-k", ""],
      {
        ...options,
        isReady: says("ready to accept connections"),
        stopSignal: "SIGINT",
      },
    );
    return { ...daemon, url: `postgres://postgres@127.0.0.1:${port}/postgres` };
  }

  async redis() {
    const port = await freePort();
    const daemon = await this.start(requireProgram("redis"), ["--port", `${port}`, "--bind", "127.0.0.1"], {
      cwd: this.folder(),
      isReady: says("Ready to accept connections"),
    });
    return { ...daemon, url: `redis://127.0.0.1:${port}` };
  }

  async start(...how: Parameters<typeof startDaemon>) {
    const daemon = await startDaemon(...how);
    this.#undo.push(daemon.stop);
    return daemon;
  }

  folder() {
    const folder = mkdtempSync(join(tmpdir(), "dutyroom-bench-"));
    this.#undo.push(() => rm(folder, { recursive: true, force: true }));
    return folder;
  }
}

/** Resident now, or at its highest. Linux only. */
export function memoryMb(pid: number | undefined, which: "VmRSS" | "VmHWM"): number {
  const [, kib] = new RegExp(`${which}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8")) ?? [];
  return Number(kib) / 1024;
}

/** Used so far by all its threads, in the kernel's ticks of 10 ms. Linux only. */
export function cpuMs(pid: number | undefined): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return (Number(fields[11]) + Number(fields[12])) * 10;
}
