import { execFile } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { createRedactor } from "../../../core/redact/redact.ts";
import { DAY_MS, later } from "../../../core/util/clock.ts";
import { tempDir } from "../../../test/support/cleanup.ts";
import { freePort } from "../../../test/support/daemon.ts";
import { inspectionSections } from "../config.ts";
import { probeTools } from "./tools.ts";

const run = promisify(execFile);
const asked: string[] = [];
/** Gives 127.0.0.1 for every name but missing.test, and never answers for silent.test. */
const nameServer = createSocket("udp4", (query, { port, address }) => {
  const end = query.indexOf(0, 12);
  const name = query
    .toString("latin1", 13, end)
    .replace(/[^\w-]/g, ".")
    .toLowerCase();
  asked.push(name);
  if (name === "silent.test") return;
  const isKnown = name !== "missing.test";
  const answer = isKnown && query.readUInt16BE(end + 1) === 1 ? "c00c000100010000000000047f000001" : "";
  const header = Buffer.from(`818${isKnown ? 0 : 3}0001000${answer ? 1 : 0}00000000`, "hex");
  nameServer.send(
    [query.subarray(0, 2), header, query.subarray(12, end + 5), Buffer.from(answer, "hex")],
    port,
    address,
  );
});
let folder = "";

beforeAll(async () => {
  await once(nameServer.bind(0, "127.0.0.1"), "listening");
  folder = tempDir();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -days 60";
  await run("openssl", `${request} -subj /CN=shop.test -addext subjectAltName=DNS:shop.test`.split(" "), {
    cwd: folder,
  });
});
afterAll(() => void nameServer.close());

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

const secureServer = () =>
  createSecureServer(
    { key: readFileSync(join(folder, "key.pem")), cert: readFileSync(join(folder, "cert.pem")) },
    (_, response) => response.end(),
  );
const settingsOf = (table) =>
  inspectionSections.probes.parse({
    timeout: "30s",
    dns_servers: [`127.0.0.1:${nameServer.address().port}`],
    ...table,
  });

function use(table, name, args = {}, now = new Date()) {
  const tool = probeTools(settingsOf(table), { now: () => now }).find((tool) => tool.name === name);
  return tool.run(tool.parameters.parse(args), { ...createRedactor([]), signal: new AbortController().signal });
}

describe("probes", () => {
  it("are offered only for what is configured", () => {
    const offered = (table) => probeTools(settingsOf(table), {}).map(({ name }) => name);
    expect(offered({})).toEqual([]);
    expect(offered({ targets: { a: { http: "https://shop.test" } } })).toEqual(["probe_http", "probe_certificate"]);
    expect(offered({ allowed_hosts: ["shop.test"] })).toHaveLength(4);
    expect(() => offered({ targets: { a: { tcp: "shop.test" } } })).toThrow("must be a host and port");
    expect(() => offered({ targets: { a: { http: "http://me:pw@shop.test" } } })).toThrow("may not hold");
  });

  it("get every named URL, and show neither a body nor a query", async () => {
    const port = await listen(
      createServer(({ url }, response) => response.writeHead(Number(url.slice(1, 4))).end("hush")),
    );
    const at = (status) => ({ http: `http://shop.test:${port}/${status}?token=hush` });
    const targets = {
      web: at(200),
      admin: at(401),
      a: { ...at(503), service: "cart" },
      pay: { http: `http://127.0.0.1:${await freePort()}` },
    };
    const { evidence } = await use({ targets }, "probe_http");
    expect(evidence.text).toMatch(
      /^2 of 4 probed in trouble\.\npay: .*ECONNREFUSED.*\ncart: .*answers HTTP 503\nweb: .*HTTP 200/,
    );
    expect(evidence.reading.signs).toMatchObject([
      { kind: "down", service: "pay" },
      { kind: "down", service: "cart" },
    ]);
    expect(JSON.stringify(evidence)).not.toContain("hush");
    expect((await use({ targets }, "probe_http", { service: "web" })).evidence.reading).toEqual({
      examined: { kinds: ["down"], services: ["web"] },
      signs: [],
      unlisted: [],
    });
    expect((await use({ targets }, "probe_http", { service: "other" })).status).toBe("empty");
  });

  it("neither look up nor reach what is not allowed, even through a redirect", async () => {
    let connections = 0;
    const closed = await listen(createServer().on("connection", () => connections++));
    const open = await listen(
      createServer((_, response) => response.writeHead(302, { location: `http://127.0.0.1:${closed}` }).end()),
    );
    for (const [name, target] of [
      ["probe_http", `http://shop.test:${open}`],
      ["probe_tcp", `shop.test:${closed}`],
      ["probe_certificate", `127.0.0.1:${closed}`],
      ["probe_dns", "unlisted.test"],
    ]) {
      expect(await use({ allowed_hosts: [`shop.test:${open}`] }, name, { target })).toMatchObject({
        status: "failed",
        reason: expect.stringContaining("is not among the allowed hosts"),
      });
    }
    expect(connections).toBe(0);
    expect(asked).not.toContain("unlisted.test");
  });

  it("tell an open port from a closed one, and a known name from a missing one", async () => {
    const targets = {
      web: { tcp: `shop.test:${await listen(createServer())}`, dns: "shop.test" },
      db: { tcp: `shop.test:${await freePort()}`, dns: "missing.test" },
    };
    expect((await use({ targets }, "probe_tcp")).evidence.text).toMatch(
      /db: .*ECONNREFUSED.*\nweb: .*connected to 127.0.0.1/,
    );
    expect((await use({ targets }, "probe_dns")).evidence.text).toMatch(
      /db: .*ENOTFOUND.*\nweb: .*resolves to 127.0.0.1/,
    );
  });

  it("give up on silence", async () => {
    const address = `127.0.0.1:${await listen(createServer(() => {}).on("clientError", () => {}))}`;
    const table = {
      timeout: "100ms",
      targets: { a: { http: `http://${address}`, certificate: address, dns: "silent.test" } },
    };
    for (const name of ["probe_http", "probe_certificate", "probe_dns"]) {
      expect((await use(table, name)).evidence.reading.signs).toMatchObject([
        { kind: "down", says: { en: expect.stringContaining("within 100ms") } },
      ]);
    }
    expect((await use(table, "probe_certificate")).evidence.reading.examined.services).toEqual([]);
  });

  it("report an untrusted and an expired certificate, and hang up", async () => {
    const server = secureServer();
    const table = { targets: { shop: { http: `https://shop.test:${await listen(server)}` } } };
    const signsOf = async (name, now?) => (await use(table, name, {}, now)).evidence.reading.signs;
    expect(await signsOf("probe_certificate")).toMatchObject([
      { kind: "certificate", says: { en: expect.stringMatching(/not trusted \(DEPTH_ZERO.*expires in/) } },
    ]);
    expect(await signsOf("probe_certificate", later(new Date(), 62 * DAY_MS))).toMatchObject([
      { strength: 1, says: { en: expect.stringContaining("expired 2d") } },
    ]);
    expect(await signsOf("probe_http")).toMatchObject([{ kind: "certificate", service: "shop" }]);
    await expect.poll(promisify(server.getConnections.bind(server))).toBe(0);
  });

  it("trust the authorities that Node is given, for the right name only", async () => {
    const port = await listen(secureServer());
    const settings = settingsOf({
      targets: { shop: { certificate: `shop.test:${port}` }, other: { certificate: `other.test:${port}` } },
    });
    const script = `const { probeTools } = await import("${new URL("tools.ts", import.meta.url)}");
      const [tool] = probeTools(${JSON.stringify(settings)}, { now: () => new Date() });
      console.log((await tool.run({}, new AbortController())).evidence.text);`;
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: join(folder, "cert.pem") };
    const { stdout } = await run(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], { env });
    expect(stdout).toMatch(/^1 of 2 .*\nother: .*ERR_TLS_CERT_ALTNAME_INVALID.*\nshop: .* trusted, and .* expires in/);
  });
});
