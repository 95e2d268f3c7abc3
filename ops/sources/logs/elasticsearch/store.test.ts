import assert from "node:assert";
import { expect, it } from "vitest";
import { documentOf, indexSuite, LINES, NOW } from "../../../../test/support/telemetry/log-suite.ts";
import { maskingSuite } from "../../../../test/support/telemetry/masking-suite.ts";
import { serveMock } from "../../../../test/support/telemetry/mock.ts";
import { wrappingSuite } from "../../../../test/support/telemetry/wrapping-suite.ts";
import { toolsOver } from "../../../../test/support/tools-over.ts";

const FIELDS = {
  "@timestamp": "timeMs",
  message: "message",
  "service.name": "service",
  "service.name.keyword": "service",
  "log.level": "level",
};

function matches(line, clause) {
  if (clause.bool) {
    const { filter = [], should, must_not = [] } = clause.bool;
    const holds = (inner) => matches(line, inner);
    return filter.every(holds) && (should?.some(holds) ?? true) && !must_not.some(holds);
  }
  if (clause.exists) return line[FIELDS[clause.exists.field]] !== undefined;
  const [[kind, body]] = Object.entries(clause);
  const [[field, wanted]] = Object.entries(body);
  const value = line[FIELDS[field]];
  if (value === undefined) return false;
  if (kind === "range") return value >= Date.parse(wanted.gte) && value < Date.parse(wanted.lt);
  if (kind === "terms") return wanted.includes(value);
  if (kind === "match") return wanted.split(" ").some((word) => value.toLowerCase().split(/\W+/).includes(word));
  assert.equal(kind, "match_phrase");
  return field.endsWith(".keyword") ? value === wanted : value.includes(wanted);
}

function cluster({ path, query, json }, trouble, lines) {
  const [, index, action] = path.split("/");
  if (index === "nothing") return [404, { error: { reason: "no such index [nothing]" }, status: 404 }];
  if (action === "_field_caps") {
    const known = query.fields.split(",").filter((name) => name in FIELDS);
    return index === "logs-*"
      ? { indices: ["logs-1"], fields: Object.fromEntries(known.map((name) => [name, {}])) }
      : { indices: [], fields: {} };
  }
  const { from = 0 } = json;
  assert(
    action === "_search" &&
      from + json.size <= 10_000 &&
      (json.size === 0 || json.sort[0]["@timestamp"].order === "desc"),
  );
  const found = lines.filter((line) => matches(line, json.query)).sort((a, b) => b.timeMs - a.timeMs);
  const hits = found
    .map((line, at) => ({ _index: "logs-1", _id: `${at}`, _source: documentOf(line), sort: [line.timeMs, at] }))
    .slice(from, from + json.size);
  const total = json.track_total_hits ? { value: found.length, relation: "eq" } : undefined;
  return { timed_out: false, _shards: { total: 2, failed: 0 }, hits: { total, hits }, ...trouble };
}

const open = async (trouble, lines = LINES) => ({
  type: "elasticsearch",
  index: "logs-*",
  url: await serveMock((request) => cluster(request, trouble, lines)),
});

indexSuite(open);
wrappingSuite((lines) => open(undefined, lines));
maskingSuite((lines) => open(undefined, lines));

it.each([
  [{ timed_out: true }, "ran out of time"],
  [{ _shards: { total: 2, failed: 1, failures: [{ reason: { reason: "node left" } }] } }, "1 of 2 shards"],
])("never tells a partial result as nothing found: %#", async (trouble, words) => {
  const call = toolsOver({ logs: await open(trouble) }, NOW);
  expect(await call("log_search", { text: "absent" })).toEqual({
    status: "failed",
    reason: expect.stringContaining(words),
  });
  const { partial, reading } = (await call("log_new_patterns", { service: "web" })).evidence;
  expect(partial).toContain(words);
  expect(reading.examined.services).toEqual([]);
});

it("says that it may have missed errors among too many lines with no level field", async () => {
  const line = (message, n) => ({ timeMs: NOW - 60_000 + n, service: "cart", message });
  const chatter = Array.from({ length: 3500 }, (_, n) => line(`served order ${n}`, n));
  const search = async (lines) =>
    toolsOver({ logs: await open(undefined, lines) }, NOW)("log_search", { level: "error" });
  expect(await search(chatter)).toMatchObject({ status: "failed", reason: expect.stringContaining("too many") });
  const { evidence } = await search([line("E0301 09:58:59.000 1 sync.go:147] lease lost", -1), ...chatter]);
  expect(evidence.text).toMatch(/^At least 1 log line matched.\n.*lease lost$/);
});
