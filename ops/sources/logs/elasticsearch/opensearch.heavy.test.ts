import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { freePort, startDaemon } from "../../../../test/support/daemon.ts";
import { documentOf, indexSuite, LINES, NOW } from "../../../../test/support/telemetry/log-suite.ts";
import { wrappingSuite } from "../../../../test/support/telemetry/wrapping-suite.ts";
import { toolsOver } from "../../../../test/support/tools-over.ts";

const home = mkdtempSync(join(tmpdir(), "dutyroom-opensearch-"));
let url = "";
let stop = async () => {};

afterAll(async () => {
  await stop();
  rmSync(home, { recursive: true, force: true });
});

beforeAll(async () => {
  const program = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "opensearch"))
    .find(existsSync);
  if (!program) throw new Error("This suite needs opensearch on the PATH; conda-forge has it.");
  // A copy, since OpenSearch writes into its installation and has to own it.
  cpSync(join(realpathSync(program), "../.."), home, { recursive: true });
  const isRoot = process.getuid?.() === 0;
  // OpenSearch refuses to run as root.
  if (isRoot) execFileSync("chown", ["-R", "nobody:", home]);
  const { uid, gid } = statSync(home);
  const settings = {
    "network.host": "127.0.0.1",
    "http.port": await freePort(),
    "transport.port": await freePort(),
    "discovery.type": "single-node",
    "cluster.routing.allocation.disk.threshold_enabled": false,
  };
  url = `http://127.0.0.1:${settings["http.port"]}`;
  const daemon = await startDaemon(
    join(home, "bin/opensearch"),
    Object.entries(settings).map(([key, value]) => `-E${key}=${value}`),
    {
      ...(isRoot && { uid, gid }),
      cwd: home,
      env: {
        ...process.env,

        OPENSEARCH_JAVA_OPTS: "-Xms256m -Xmx256m -XX:TieredStopAtLevel=1",
      },
      isReady: (output) => /\] started$/m.test(output),
    },
  );
  stop = daemon.stop;
  // Two indices, so that a page is merged from several shards.
  await load(LINES, (at) => `logs-${at % 2}`);
}, 120_000);

async function load(lines, indexOf: (at: number) => string) {
  const actions = lines.flatMap((line, at) => [{ index: { _index: indexOf(at) } }, documentOf(line)]);
  const loaded = await fetch(`${url}/_bulk?refresh=true`, {
    method: "POST",
    headers: { "content-type": "application/x-ndjson" },
    body: actions.map((action) => `${JSON.stringify(action)}\n`).join(""),
  });
  expect((await loaded.json()).errors).toBe(false);
}

async function holding(lines) {
  const index = `own-${randomUUID()}`;
  await load(lines, () => index);
  return { type: "opensearch", index, url };
}

indexSuite(() => ({ type: "opensearch", index: "logs-*", url }));
wrappingSuite(holding);

const line = (message, level = undefined) => ({ timeMs: NOW - 60_000, service: "cart", message, level });
const errorsAmong = async (lines) =>
  (await toolsOver({ logs: await holding(lines) }, NOW)("log_search", { level: "error" })).evidence.text;

it.each([
  [50, 30],
  [3, 6],
  ["E", "I"],
  ["Fatal", "Information"],
])("finds the level %j in a field, and in the text of a line without the field", async (grave, calm) => {
  const lines = [line("lost", grave), line("[error] is only quoted", calm), line("[core:error] denied")];
  expect(await errorsAmong(lines)).toMatch(/^2 log lines matched/);
});

it("finds the usual errors among too many lines without the field to read", async () => {
  const errors = ["E0301 09:59:00.424 1 sync.go:147] lease lost", '{"level":50,"msg":"lost"}', "[FTL] lost"];
  const lines = [...errors, ...Array(3100).fill("served")].map((message) => line(message));
  expect(await errorsAmong(lines)).toMatch(/^At least 3 log lines matched/);
});
