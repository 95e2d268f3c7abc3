import { expect, it, onTestFinished } from "vitest";
import { describeError } from "../../core/util/errors.ts";
import { startProxy } from "../../test/channels/support/proxy.ts";
import { type Handlers, startServer } from "../../test/channels/support/server.ts";
import { parseRetryAfter } from "./failures.ts";
import { createHttp } from "./http.ts";

const clock = { now: () => new Date("2026-03-01T09:00:00Z") };
const { signal } = new AbortController();
const client = (proxy?: string) => createHttp({ platform: "Acme", proxy, clock });

async function serve(http: Handlers["http"]) {
  const server = await startServer({ http });
  onTestFinished(server.stop);
  return server;
}

async function proxyTo(url: string) {
  const proxy = await startProxy(url);
  onTestFinished(proxy.stop);
  return proxy.url;
}

it.each([
  ["1.5", 1500],
  ["Sun, 01 Mar 2026 09:00:30 GMT", 30_000],
  ["Sun, 01 Mar 2026 08:00:00 GMT", 0],
  ["soon", undefined],
  [null, undefined],
])("reads Retry-After: %s", (header, ms) => expect(parseRetryAfter(header, clock)).toBe(ms));

it("calls a timeout unknown", async () => {
  const { url } = await serve(() => "hang");
  await expect(client().request(url, { signal, timeoutMs: 50 })).rejects.toMatchObject({ fault: "unknown" });
});

it("keeps a secret in the URL or in a broken header out of its errors", async () => {
  const { url } = await serve(() => "cut");
  for (const headers of [undefined, { authorization: "hunter2\nmore" }]) {
    const error = await client().request(`${url}/hunter2?key=hunter2`, { signal, headers }).catch(describeError);
    expect(error).toMatch(/^Acme gave no answer \(\w+\)\.$/);
  }
});

it("sends a URL's user and password as Basic authentication", async () => {
  const { url } = await serve(({ headers }) => ({ body: [headers.authorization] }));
  const { json } = await client().request(url.replace("//", "//al:p%40ss@"), { signal });
  expect(json).toEqual([`Basic ${btoa("al:p@ss")}`]);
});

it("downloads a file whose name, in a header, is Chinese", async () => {
  const disposition = Buffer.from('attachment; filename="日志.txt"').toString("latin1");
  const { url } = await serve(() => ({ headers: { "content-disposition": disposition }, body: Buffer.from("磁盘") }));
  expect(String(await client().download(url, 100, { signal }))).toBe("磁盘");
});

it("uploads a form through a proxy", async () => {
  const { url } = await serve(async ({ form }) => ({ body: [(await form()).get("name")] }));
  const body = new FormData();
  body.set("name", "图");
  expect((await client(await proxyTo(url)).request(url, { signal, body })).json).toEqual(["图"]);
});

it("knows that nothing was sent when the proxy refuses", async () => {
  const [allowed, other] = [await serve(() => ({})), await serve(() => ({}))];
  await expect(client(await proxyTo(allowed.url)).request(other.url, { signal })).rejects.toMatchObject({
    fault: "unavailable",
    message: expect.stringContaining("the proxy answered 403"),
  });
});
