import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { chown, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { freePort, startDaemon } from "./daemon.ts";
import { requireProgram } from "./programs.ts";

const run = promisify(execFile);

/** Postgres and PgBouncer refuse to run as root. */
async function handOverIfRoot(dir: string) {
  if (process.getuid?.() !== 0) return {};
  const idOfNobody = async (flag: string) => Number((await run("id", [flag, "nobody"])).stdout);
  const user = { uid: await idOfNobody("-u"), gid: await idOfNobody("-g") };
  await chown(dir, user.uid, user.gid);
  return user;
}

/** A server of one's own, to restart. Most tests want `freshDatabaseUrl`, which is far cheaper. */
export async function startPostgres({ maxConnections = 300, under = tmpdir() } = {}) {
  const initdb = await realpath(requireProgram("postgres"));
  const dir = await mkdtemp(join(under, "dutyroom-postgres-"));
  const options = { cwd: dir, env: { ...process.env, LC_ALL: "C" }, ...(await handOverIfRoot(dir)) };
  await run(initdb, ["-D", dir, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"], options);
  const port = await freePort();
  const settings = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "fsync=off",
    `max_connections=${maxConnections}`,
  ];
  const args = ["-D", dir, "-p", `${port}`, ...settings.flatMap((setting) => ["-c", setting])];
  const daemon = await startDaemon(join(dirname(initdb), "postgres"), args, {
    ...options,
    isReady: (output) => output.includes("ready to accept connections"),
    stopSignal: "SIGINT",
  });
  // A run that is interrupted stops nothing, and the folder may be in memory.
  const remove = () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  process.once("exit", remove);
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    /** Takes it down until `restart`. */
    halt: daemon.stop,
    restart: daemon.restart,
    async stop() {
      await daemon.stop();
      process.off("exit", remove);
      await rm(dir, { recursive: true, force: true });
    },
  };
}

/** In front of one database, with more lines for `[pgbouncer]`. Resolves with that database's URL through it. */
export async function startPgBouncer(databaseUrl: string, ...settings: string[]) {
  const [url, port] = [new URL(databaseUrl), await freePort()];
  const dir = await mkdtemp(join(tmpdir(), "dutyroom-pgbouncer-"));
  const lines = [
    ...["[databases]", `* = host=${url.hostname} port=${url.port} user=${url.username}`],
    ...["[pgbouncer]", "listen_addr = 127.0.0.1", `listen_port = ${port}`, "unix_socket_dir =", "auth_type = any"],
  ];
  await writeFile(join(dir, "pgbouncer.ini"), [...lines, ...settings, ""].join("\n"));
  const daemon = await startDaemon(requireProgram("pgbouncer"), ["pgbouncer.ini"], {
    cwd: dir,
    ...(await handOverIfRoot(dir)),
    isReady: (output) => output.includes("process up"),
  });
  url.port = `${port}`;
  return { url: url.href, stop: () => daemon.stop().then(() => rm(dir, { recursive: true, force: true })) };
}
