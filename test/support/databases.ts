import { execFile } from "node:child_process";
import { userInfo } from "node:os";
import { promisify } from "node:util";
import mysql from "mysql2/promise";
import pg from "pg";
import { createRedactor } from "../../core/redact/redact.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import { systemClock } from "../../core/util/clock.ts";
import { sourceSchema, sourceTools } from "../../ops/sources/registry.ts";
import { tempDir, tidyAfterTest } from "./cleanup.ts";
import { freePort, startDaemon } from "./daemon.ts";
import { requireProgram } from "./programs.ts";

export async function startMariadb() {
  const [dir, port] = [tempDir(), await freePort()];
  const common = [
    "--no-defaults",
    `--datadir=${dir}`,
    `--user=${userInfo().username}`,
    "--innodb-log-file-size=4M",
    "--innodb-flush-method=nosync",
    "--debug-no-sync",
  ];
  const install = ["--auth-root-authentication-method=normal", "--skip-test-db"];
  await promisify(execFile)("mariadb-install-db", [...common, ...install]);
  const serve = [`--port=${port}`, "--bind-address=127.0.0.1", "--socket=socket", "--performance-schema"];
  const { stop } = await startDaemon(requireProgram("mariadb"), [...common, ...serve], {
    isReady: (output) => output.includes("ready for connections"),
  });
  return { url: `mysql://root@127.0.0.1:${port}/`, stop };
}

/** An application's connection, closed after the test. */
export async function connectTo(url: string) {
  if (url.startsWith("mysql")) {
    const client = await mysql.createConnection({ uri: url, multipleStatements: true });
    client.on("error", () => {});
    const close = async () => client.destroy();
    tidyAfterTest(close);
    return { id: client.threadId, close, send: async (sql: string) => (await client.query(sql))[0] };
  }
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  const close = () => client.end();
  tidyAfterTest(close);
  const send = async (sql: string) => (await client.query(sql)).rows;
  return { id: (await send("select pg_backend_pid() as id"))[0].id, close, send };
}

/** Calls the tools of these `[sources.*]` tables directly. */
export function toolsOver(tables: Record<string, object>) {
  const sources = Object.fromEntries(Object.entries(tables).map(([id, table]) => [id, sourceSchema.parse(table)]));
  const tools = sourceTools(sources, systemClock);
  return (name: string, args = {}, context: Partial<ToolContext> = {}) => {
    const tool = tools.find((one) => one.name === name);
    if (!tool) throw new Error(`${name} is not offered`);
    const actor = { id: "person:asker", name: "asker", role: "viewer" } as const;
    return tool.run(tool.parameters.parse(args), {
      sessionId: "s",
      actor,
      signal: new AbortController().signal,
      redact: createRedactor([]).redact,
      ...context,
    });
  };
}
