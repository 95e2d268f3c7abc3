import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { describeWith, freePort, startPrometheus } from "../../../../test/support/servers.ts";
import { sourceSchema, sourceTools } from "../../registry.ts";

const clock = { now: () => new Date("2026-03-01T10:00:00Z") };

function ask(tables, args, signal = new AbortController().signal) {
  const sources = [tables].flat().map((table, at) => [`p${at}`, sourceSchema.parse({ type: "prometheus", ...table })]);
  const tool = sourceTools(Object.fromEntries(sources), clock).find(({ name }) => name === "prometheus_query");
  // Nothing is masked, since a mock echoes the credentials that it was sent.
  return tool.run(tool.parameters.parse(args), { signal, redact: (value) => value });
}

describeWith(["prometheus"], "against a real Prometheus", () => {
  let server = { url: "", stop: async () => {} };
  const query = (query, args = {}) => ask({ url: server.url }, { query, ...args });
  beforeAll(async () => {
    const port = await freePort();
    const scrape = `[{ job_name: self, scrape_interval: 1s, static_configs: [{ targets: ["127.0.0.1:${port}"] }] }]`;
    server = await startPrometheus(`scrape_configs: ${scrape}`, {}, port);
  }, 60_000);
  afterAll(() => server.stop());

  it("reads scraped series, and counts those that do not fit", { timeout: 60_000 }, async () => {
    const now = () => ({ time: new Date().toISOString() });
    await expect
      .poll(async () => (await query("up", now())).evidence?.text, { timeout: 50_000, interval: 250 })
      .toMatch(/1 series:\nup\{instance=".+", job="self"\}: 1$/);
    const { text, partial } = (await query('{job="self"}', now())).evidence;
    const total = Number(/(\d+) series, highest first/.exec(text)[1]);
    expect(partial).toContain(`${total - 30} of ${total} series are not shown`);
    const names = await query('count by (__name__) ({__name__=~".*goroutines.*"})', now());
    expect(names.evidence.text).toContain("go_goroutines: 1");
  });

  it.each([
    ["time()", "1772359200"],
    ["vector(0.9999995)", "0.9999995"],
    ["1/3e9", "3.3333333e-10"],
    ["0/0", "NaN"],
    ["vector(1/0)", "+Inf"],
    ["-1/0", "-Inf"],
    ['"a+b&c"', '"a+b&c"'],
  ])("shows %s as %s", async (expression, value) => {
    expect((await query(expression)).evidence.text.split(": ").at(-1)).toBe(value);
  });

  it("summarises a range, with the time of its peak", async () => {
    const { evidence } = await query("40 - abs(minute() - 20)", { range: "1h", time: "2026-03-01T17:59:00+08:00" });
    expect(evidence.range).toEqual({ from: "2026-03-01T08:59:00Z", to: "2026-03-01T09:59:00Z" });
    expect(evidence.text).toContain("every 15s: 1 series:\n{}: first 1, min 1, max 40 at 2026-03-01T09:20:00Z, last 1");
  });

  it("shows where a series has gaps or stops early", async () => {
    const { evidence } = await query("minute() != 5 < 30 > 0", { range: "1h" });
    expect(evidence.text).toContain("first 1 at 2026-03-01T09:01:00Z");
    expect(evidence.text).toContain("last 29 at 2026-03-01T09:29:45Z, no data at 4 steps between");
  });

  it("tells nothing matched from a wrong query", async () => {
    expect(await query("no_such_metric")).toMatchObject({ status: "empty" });
    expect(await query("rate(up")).toEqual({
      fault: "arguments",
      status: "failed",
      reason: expect.stringContaining("parse error"),
      tryInstead: expect.stringContaining("Correct the PromQL"),
    });
  });
});

describe("against a mock", () => {
  async function serve(handler) {
    const server = createServer(handler).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close().closeAllConnections());
    await once(server, "listening");
    return `http://127.0.0.1:${server.address().port}`;
  }
  const success = (result, resultType = "vector", rest = {}) =>
    JSON.stringify({ status: "success", data: { resultType, result }, ...rest });
  const answering = async (body, status = 200) =>
    ask({ url: await serve((_, response) => response.writeHead(status).end(body)) }, { query: "up" });

  it("ranks the whole result, with NaN last", async () => {
    const values = ["NaN", ...Array.from({ length: 4998 }, (_, n) => `${n}`), "+Inf"];
    const { evidence } = await answering(success(values.map((n) => ({ metric: { n }, value: [1, n] }))));
    expect(evidence.text).toContain('5000 series, highest first:\n{n="+Inf"}: +Inf\n{n="4997"}: 4997\n');
    expect(evidence.partial).toMatch(/^4970 of 5000 series are not shown \(values from 0 to 4968, 1 of 4970 .*topk/);
  });

  it("shows a native histogram's count and sum", async () => {
    const { evidence } = await answering(success([{ metric: {}, histogram: [1, { count: "12", sum: "3.5" }] }]));
    expect(evidence.text).toContain("histogram(count 12, sum 3.5)");
  });

  it("keeps NaN out of a range's min and max", async () => {
    const values = ["NaN", "2", "1"].map((value, second) => [second, value]);
    const { evidence } = await answering(success([{ metric: {}, values }], "matrix"));
    expect(evidence.text).toMatch(/first NaN .*, min 1, max 2 at .*, 1 of 3 points NaN/);
  });

  it("calls a result with a warning partial, even when it has no series", async () => {
    const { evidence } = await answering(success([], "vector", { warnings: ["remote store is down"] }));
    expect(evidence.partial).toContain("remote store is down");
  });

  it.each([
    ["cannot fetch query results from vmstorage nodes: cannot dial 10.0.0.2:8401", undefined, "down or overloaded"],
    ["too long query; got 20000 bytes; mustn't exceed `-search.maxQueryLen=16384` bytes", "request", "topk"],
  ])("does not blame the PromQL when VictoriaMetrics says: %s", async (error, fault, remedy) => {
    const outcome = await answering(JSON.stringify({ status: "error", errorType: "422", error }), 422);
    expect(outcome).toMatchObject({ status: "failed", fault, tryInstead: expect.stringContaining(remedy) });
  });

  it.each([
    ["a login page", 200, "<html>Sign in</html>", "an HTML page", "sources.p0.url"],
    ["a proxy's error", 502, "<html>Bad gateway</html>", "HTTP 502", "Try again"],
    ["a redirect", 302, "", "redirect", "sources.p0.url"],
    ["wrong credentials", 401, "Unauthorized", "refused access", "token"],
    ["half a reply", 200, success([]).slice(0, 30), "not a query result", "sources.p0.url"],
    ["a huge reply", 200, " ".repeat(17 * 2 ** 20), "over 16 MiB", "topk"],
  ])("says what to do about %s", async (name, status, body, reason, remedy) => {
    expect(await answering(body, status)).toEqual({
      fault: name === "a huge reply" ? "request" : undefined,
      status: "failed",
      reason: expect.stringContaining(reason),
      tryInstead: expect.stringContaining(remedy),
    });
  });

  it("names a dead port without the password in its URL", async () => {
    const outcome = await ask({ url: `http://me:hush@127.0.0.1:${await freePort()}` }, { query: "up" });
    expect(outcome.reason).toContain("ECONNREFUSED");
    expect(JSON.stringify(outcome)).not.toContain("hush");
  });

  it("gives up on a reply that stalls, and stops when told to", async () => {
    const url = await serve((_, response) => response.write("{"));
    expect((await ask({ url, timeout: "50ms" }, { query: "up" })).reason).toContain("did not answer within 50ms");
    await expect(ask({ url }, { query: "up" }, AbortSignal.timeout(50))).rejects.toThrow("aborted");
  });

  it("sends the chosen source's credentials and headers, under its path", async () => {
    const url = await serve(({ url, headers }, response) =>
      response.end(success([0, [url, headers.authorization, headers.org, headers.key].join(" ").trim()], "string")),
    );
    const tables = [
      { url: `${url}/prom/`, token: "t", headers: { Org: "o" }, secret_headers: { Key: "k" } },
      { url, username: "me", password: "p@ss%" },
      { url: url.replace("//", "//me:p%40ss%@") },
    ];
    const sent = async (source) => (await ask(tables, { query: "up", source })).evidence.text;
    expect(await sent(undefined)).toContain('"/prom/api/v1/query Bearer t o k"');
    for (const source of ["p1", "p2"])
      expect(await sent(source)).toContain(`"/api/v1/query Basic ${btoa("me:p@ss%")}"`);
  });
});
