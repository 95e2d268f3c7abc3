import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { freePort, startDaemon } from "../../support/daemon.ts";
import { requireProgram } from "../../support/programs.ts";

/** A real ntfy, where anyone reads and only one user writes, to the topics that start with `duty-`. */
export async function startNtfy(moreConfig = "") {
  const [program, cwd, port] = [requireProgram("ntfy"), tempDir(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const login = { username: "dutyroom", password: "ntfy-password-40d1" };
  const config = join(cwd, "server.yml");
  const limits = "visitor-request-limit-burst: 1000";
  await writeFile(
    config,
    `listen-http: 127.0.0.1:${port}\nauth-file: auth.db\nauth-default-access: read-only\n${limits}\n${moreConfig}`,
  );
  const isReady = () =>
    fetch(`${url}/v1/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  const { stop } = await startDaemon(program, ["serve", "--config", config], { cwd, isReady });
  tidyAfterTest(stop);

  const env = { NTFY_CONFIG_FILE: config, NTFY_PASSWORD: login.password };
  const run = (...args: string[]) => promisify(execFile)(program, args, { cwd, env });
  await run("user", "add", login.username);
  await run("access", login.username, "duty-*", "write-only");
  const token = Object.values(await run("token", "add", login.username))
    .join()
    .match(/tk_\w+/)?.[0];

  async function read(topic: string) {
    const lines = await (await fetch(`${url}/${topic}/json?poll=1`)).text();
    return lines.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  }
  return { url, login, token, read, stop };
}
