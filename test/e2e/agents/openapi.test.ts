import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { createRedactor } from "../../../core/redact/redact.ts";
import { tempDir } from "../../support/cleanup.ts";
import { passwordAcross } from "../../support/secrets.ts";
import { serveOnLoopback, startToolRoom } from "../../support/tool-room.ts";

const DOCUMENT = fromPackageRoot("test/support/deploys-api.yaml");

async function startApi(document = (url) => `document_url = "${url}/spec"`) {
  const requests = [];
  const url = await serveOnLoopback(async (request, response) => {
    if (request.url === "/spec") return response.end(readFileSync(DOCUMENT));
    requests.push({ line: `${request.method} ${request.url}`, headers: request.headers, body: await text(request) });
    if (request.url.endsWith("moved")) return response.writeHead(302, { location: "/elsewhere" }).end();
    if (/\/\d{3}$/.test(request.url)) return response.writeHead(Number(request.url.slice(-3))).end();
    if (request.url.endsWith("slow")) return response.write("{");
    if (request.url.endsWith("leaky")) return response.end(passwordAcross(256 * 1024));
    response.end(request.url.endsWith("huge") ? "好".repeat(200_000) : `healthy ${request.headers["x-key"]}`);
  });
  const room = await startToolRoom(`[apis.deploys]\n${document(url)}\nbase_url = "${url}/v1/"
    operations = ["getService", "put /services/{name}", "deleteServce", "remote"]
    headers = { x-key = "fig-lantern-93" }\ntimeout = "3s"\nstartup_wait = "1m"`);
  return { room, requests };
}

describe("an internal API", () => {
  it("offers the chosen operations, and says why others are missing", async () => {
    const { room, requests } = await startApi();
    expect(await room.offered()).toEqual(["deploys__getService", "deploys__put_services_name"]);
    expect(room.logged()).toContain('Did you mean "deleteService"?');
    expect(room.logged()).toContain("other.yaml#/name is in another document");
    const put = (await room.toolsOf()).find(({ name }) => name === "deploys__put_services_name");
    expect(put.effect).toBe("write");
    expect(put.parameters.safeParse({ name: "web", body: {} }).success).toBe(false);
    await put.run(put.parameters.parse({ name: "web", body: { replicas: 2 } }), {
      signal: new AbortController().signal,
    });
    expect(requests).toMatchObject([
      { line: "PUT /v1/services/web", body: '{"replicas":2}', headers: { "content-type": "application/json" } },
    ]);
  });

  it("keeps every value in its own place, and the secret from the model", async () => {
    const { room, requests } = await startApi();
    for (const args of [{ name: ".." }, { name: "a/b" }, { name: "" }, { "X-Reason": "a\r\nb: c" }, { "X-Key": "x" }]) {
      expect(await room.use("deploys__getService", { name: "web", ...args })).toContain("The arguments are wrong");
    }
    const result = await room.use("deploys__getService", {
      name: "a?b#%2e",
      tag__: ["x&y=1", "好"],
      "X-Reason": "why",
    });
    expect(result).toMatch(/HTTP 200\nhealthy (?!fig)/);
    expect(requests).toMatchObject([
      {
        line: "GET /v1/services/a%3Fb%23%252e?tag%5B%5D=x%26y%3D1&tag%5B%5D=%E5%A5%BD",
        headers: { "x-key": "fig-lantern-93", "x-reason": "why" },
      },
    ]);
  });

  it("follows no redirect, and is bounded in time and bytes", async () => {
    const { room, requests } = await startApi();
    expect(await room.use("deploys__getService", { name: "moved" })).toContain("never followed");
    expect(await room.use("deploys__getService", { name: "slow" })).toContain("no result within 3s");
    expect(requests).toHaveLength(2);
    const get = (await room.toolsOf()).find(({ name }) => name === "deploys__getService");
    const context = { signal: new AbortController().signal, redact: createRedactor([]).redact };
    const { evidence } = await get.run({ name: "huge" }, context);
    expect(evidence.partial).toContain("first 256 KB");
    expect(Buffer.byteLength(evidence.text)).toBeLessThan(257 * 1024);
    expect((await get.run({ name: "leaky" }, context)).evidence.text.slice(-50)).toMatch(
      /x postgres:..app:\[redacted\]@db$/,
    );
  });

  it("blames a 404 on the call, and does not take a write's 504 for a failure", async () => {
    const { room } = await startApi();
    const [get, put] = (await room.toolsOf()).filter(({ name }) => name.startsWith("deploys__"));
    const context = { signal: new AbortController().signal, redact: createRedactor([]).redact };
    expect(await get.run({ name: "404" }, context)).toMatchObject({ status: "failed", fault: "request" });
    expect(await get.run({ name: "504" }, context)).toMatchObject({ status: "failed", fault: undefined });
    expect(await put.run({ name: "504", body: { replicas: 2 } }, context)).toMatchObject({ status: "unknown" });
  });

  it("is tried again after its document could not be read, here as Swagger 2.0 in UTF-16", async () => {
    const file = join(tempDir(), "api.json");
    writeFileSync(file, "<html>Sign in</html>");
    const { room, requests } = await startApi(() => `document_file = '${file}'`);
    expect(await room.offered()).toEqual([]);
    expect(room.logged()).toMatch(/apis.deploys\] is unavailable.*web page/);
    const get = { operationId: "getService", parameters: [{ name: "ids", in: "query", type: "array" }] };
    writeFileSync(file, `\ufeff${JSON.stringify({ swagger: "2.0", paths: { "/all": { get } } })}`, "utf16le");
    room.clock.advance("2m");
    await expect.poll(room.offered).toEqual(["deploys__getService"]);
    await room.use("deploys__getService", { ids: [1, 2] });
    expect(requests[0].line).toBe("GET /v1/all?ids=1%2C2");
  });
});
