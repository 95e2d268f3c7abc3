import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { guardedFetch } from "./guarded-fetch.ts";
import { checkHost, HostRefused, hostRule } from "./hosts.ts";

const rules = (...written) => written.map((rule) => hostRule.parse(rule));

// checkHost opens no connection, and every lookup here is made up.
describe("the host rules", () => {
  const check = (allowed, host, ...addresses) =>
    checkHost(rules(...allowed), { host, port: 443 }, async () => addresses);

  it.each([
    [["Wiki.test"], "wiki.test.", "10.0.0.1"],
    [["*.corp.test:443"], "a.b.corp.test", "93.184.216.34"],
    [["*.corp.test", "10.0.0.0/8"], "a.corp.test", "10.0.0.1"],
    [["127.0.0.1"], "127.0.0.1", "127.0.0.1"],
    [["[::1]:443"], "[::1]", "::1"],
    [["fd00::/8"], "[fd00::5]", "fd00::5"],
  ])("%j admits %s", async (allowed, host, address) => {
    expect(await check(allowed, host, address)).toEqual([address]);
  });

  it.each(["corp.test", "evilcorp.test", "a.corp.test.evil.test", "wiki.test", "11.0.0.1", "[::ffff:b00:1]"])(
    "refuses %s without looking it up",
    async (host) => {
      const resolve = vi.fn();
      const allowed = rules("*.corp.test", "wiki.test:80", "10.0.0.0/8");
      await expect(checkHost(allowed, { host, port: 443 }, resolve)).rejects.toThrow(HostRefused);
      expect(resolve).not.toHaveBeenCalled();
    },
  );

  it.each("127.0.0.1 0.0.0.0 10.1.1.1 100.64.0.1 169.254.1.1 ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 ::7f00:1".split(" "))(
    "keeps a wildcard away from %s, even beside a public address",
    async (address) => {
      await expect(check(["*.corp.test"], "a.corp.test", "93.184.216.34", address)).rejects.toThrow("internal address");
    },
  );

  it.each(["*", "https://a.test", "a.test/x", "a.*.test", "a.test:0", "10.0.0.0/33", "10/8", "0x7f.1", ""])(
    "explains what is wrong with the rule %j",
    (written) => expect(() => hostRule.parse(written)).toThrow("must be a host"),
  );
});

describe("a guarded fetch", () => {
  async function serve(handle) {
    const seen = [];
    const server = createServer((request, response) => {
      seen.push(request.headers);
      handle(response, request.url);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const host = `wiki.test:${server.address().port}`;
    return { host, url: `http://${host}/`, seen };
  }
  const redirect = (response, location) => response.writeHead(302, { location }).end();
  const get = (site, more = {}) =>
    guardedFetch(site.url, {
      allowed: rules(site.host),
      resolve: async () => ["127.0.0.1"],
      timeoutMs: 30_000,
      maxBytes: 1000,
      ...more,
    });

  it("connects to the address that it checked, under the name that was asked for", async () => {
    const site = await serve((response) => response.end("hello"));
    const resolve = vi.fn(async () => ["127.0.0.1"]);
    expect(await get(site, { resolve })).toMatchObject({ body: Buffer.from("hello"), truncated: false });
    expect(resolve).toHaveBeenCalledOnce();
    expect(site.seen[0].host).toBe(site.host);
  });

  it("checks each redirect, and keeps credentials within their origin", async () => {
    const other = await serve((response) => response.end("there"));
    const site = await serve((response, path) => redirect(response, path === "/" ? "/next" : other.url));
    await expect(get(site)).rejects.toThrow(HostRefused);
    expect(other.seen).toEqual([]);

    const fetched = await get(site, { allowed: rules(site.host, other.host), headers: { "x-key": "k" } });
    expect(fetched.url).toBe(other.url);
    expect([site.seen[3]["x-key"], other.seen[0]["x-key"]]).toEqual(["k", undefined]);
  });

  it.each([
    ["/", "more than 5 times"],
    ["data:text/plain,hi", "not an http or https URL"],
    ["http://me:pw@wiki.test/", "user name or a password"],
  ])("gives up on a redirect to %s", async (location, reason) => {
    await expect(get(await serve((response) => redirect(response, location)))).rejects.toThrow(reason);
  });

  it("counts bytes after decompression", async () => {
    const packed = gzipSync(Buffer.alloc(500_000));
    const site = await serve((response) => response.writeHead(200, { "content-encoding": "gzip" }).end(packed));
    expect(await get(site)).toMatchObject({ body: Buffer.alloc(1000), truncated: true });
  });

  it("gives up on a body or a lookup that never ends", async () => {
    const site = await serve((response) => response.write("a"));
    await expect(get(site, { timeoutMs: 200 })).rejects.toThrow("within 200ms");
    await expect(get(site, { timeoutMs: 50, resolve: () => new Promise(() => {}) })).rejects.toThrow("within 50ms");
  });
});
