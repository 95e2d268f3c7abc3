import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { freePort, startDaemon } from "../../../test/support/daemon.ts";
import { documentOf, indexSuite, LINES } from "../../../test/support/telemetry/log-suite.ts";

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
  const actions = LINES.flatMap((line, at) => [{ index: { _index: `logs-${at % 2}` } }, documentOf(line)]);
  const loaded = await fetch(`${url}/_bulk?refresh=true`, {
    method: "POST",
    headers: { "content-type": "application/x-ndjson" },
    body: actions.map((action) => `${JSON.stringify(action)}\n`).join(""),
  });
  expect((await loaded.json()).errors).toBe(false);
}, 120_000);

indexSuite(() => ({ type: "opensearch", index: "logs-*", url }));
