import assert from "node:assert";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { RE2JS } from "re2js";
import { expect, it } from "vitest";
import { z } from "zod";
import { tablesOf } from "../../../../core/config/fields.ts";
import { loadConfig } from "../../../../core/config/load.ts";
import { tempDir } from "../../../../test/support/cleanup.ts";
import { LINES, logStoreSuite, NOW } from "../../../../test/support/telemetry/log-suite.ts";
import { maskingSuite } from "../../../../test/support/telemetry/masking-suite.ts";
import { serveMock } from "../../../../test/support/telemetry/mock.ts";
import { wrappingSuite } from "../../../../test/support/telemetry/wrapping-suite.ts";
import { toolsOver } from "../../../../test/support/tools-over.ts";
import { sourceSchema } from "../../registry.ts";

const STRING = String.raw`("(?:[^"\\]|\\.)*")`;
const LOG_QL = new RegExp(
  String.raw`^\{(\w+)(?:=${STRING}|=~"\.\+")\}(?: \|~ ${STRING})?` +
    String.raw`(?: \| regexp ${STRING} \| level_word!="" or level=~${STRING} or detected_level=~${STRING})?$`,
);
/** Loki's patterns are Go's. */
const regexOf = (quoted = '""') => RE2JS.compile(JSON.parse(quoted));
const nsOf = (line) => BigInt(line.timeMs) * 1_000_000n;

function select(lines, logQl, start, end) {
  const [, label, service, text, inLine, inLabel] = LOG_QL.exec(logQl) ?? assert.fail("parse error");
  const [wanted, levelWord, level] = [text, inLine, inLabel].map(regexOf);
  return lines
    .filter((line) => label === "service_name" && nsOf(line) >= start && nsOf(line) < end)
    .filter((line) => (!service || line.service === JSON.parse(service)) && wanted.test(line.message))
    .filter((line) => levelWord.test(line.message) || level.matches(line.level ?? ""))
    .sort((a, b) => b.timeMs - a.timeMs);
}

function loki({ path, query, headers }, lines = LINES) {
  if (headers["x-scope-orgid"] !== "shop") return [401, "no org id"];
  if (path.includes("/label/"))
    return { status: "success", data: path.includes("service_name") ? ["cart"] : undefined };
  if (path === "/loki/api/v1/query") {
    const [, logQl, ms] = /^sum\(count_over_time\((.*) \[(\d+)ms\]\)\)$/.exec(query.query);
    const end = BigInt(query.time) + 1n;
    return { data: { result: [{ value: [0, `${select(lines, logQl, end - BigInt(ms) * 1_000_000n, end).length}`] }] } };
  }
  assert(path === "/loki/api/v1/query_range" && query.direction === "backward" && Number(query.limit) <= 5000);
  const streams = {};
  for (const line of select(lines, query.query, BigInt(query.start), BigInt(query.end)).slice(0, Number(query.limit))) {
    const key = line.service + line.level;
    streams[key] ??= { stream: { service_name: line.service, level: line.level }, values: [] };
    streams[key].values.push([`${nsOf(line)}`, line.message, {}]);
  }
  return { data: { resultType: "streams", result: Object.values(streams) } };
}

const open = async (answer = loki) => ({
  type: "loki",
  url: await serveMock(answer),
  headers: { "X-Scope-OrgID": "shop" },
});

logStoreSuite(() => open());
wrappingSuite((lines) => open((request) => loki(request, lines)));
maskingSuite((lines) => open((request) => loki(request, lines)));

it.each([
  [{ service_label: "app" }, loki, "sources.logs.service_label"],
  [{ headers: {} }, loki, "refused access"],
  [{}, () => [504, "query timed out"], "HTTP 504: query timed out"],
  [{}, () => "<html>Sign in</html>", "sources.logs.url"],
  [{ timeout: "50ms" }, () => new Promise(() => {}), "did not answer in time"],
])("says why it could not look: %#", async (table, answer, reason) => {
  const outcome = await toolsOver({ logs: { ...(await open(answer)), ...table } }, NOW)("log_search");
  expect(outcome).toEqual({ status: "failed", reason: expect.stringContaining(reason) });
});

it("gives one store's lines and names the other that is down", async () => {
  const call = toolsOver({ up: await open(), down: await open(() => [503, "starting"]) }, NOW);
  expect((await call("log_search", { service: "web" })).evidence).toMatchObject({
    text: expect.stringMatching(/^At least 1 log line/),
    partial: expect.stringContaining('Loki "down"'),
  });
});

it("loads secrets from the environment and paths from beside the config", async () => {
  const dir = tempDir();
  const file = join(dir, "config.toml");
  const toml = `[sources]
    a = { type = "loki", url = "http://127.0.0.1", token_env = "TOKEN" }
    b = { type = "opensearch", url = "http://127.0.0.1", index = "x", username = "u", password_env = "PASSWORD" }
    c = { type = "log_files", paths = ["logs/*.log"] }`;
  writeFileSync(file, toml);
  const env = { TOKEN: "loki-token", PASSWORD: "search-password" };
  const loaded = await loadConfig(z.object({ sources: tablesOf(sourceSchema) }), { file, cwd: dir, home: dir, env });
  expect(loaded.secrets).toEqual(expect.arrayContaining(Object.values(env)));
  expect(loaded.config.sources).toMatchObject({ a: { token: env.TOKEN }, c: { paths: [join(dir, "logs/*.log")] } });
});
