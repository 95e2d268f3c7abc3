import { expect, it } from "vitest";
import { startDutyroom } from "../../test/support/dutyroom.ts";

it("serves the page for every view, and its scripts packed and for good", async () => {
  const { url } = (await startDutyroom()).app;
  const page = await fetch(`${url}/incidents/12`, { headers: { accept: "text/html" } });
  expect(Object.fromEntries(page.headers)).toMatchObject({
    "content-type": "text/html; charset=utf-8",
    "cache-control": "no-cache",
    "content-security-policy": expect.stringContaining("frame-ancestors 'none'"),
    "x-content-type-options": "nosniff",
  });
  expect(page.headers.has("etag")).toBe(false);

  const script = `${url}${/src="(\/assets\/.+?\.js)"/.exec(await page.text())[1]}`;
  const [packed, plain] = [await fetch(script), await fetch(script, { headers: { "accept-encoding": "identity" } })];
  expect(Object.fromEntries(packed.headers)).toMatchObject({
    "content-type": expect.stringContaining("text/javascript"),
    "content-encoding": "gzip",
    "cache-control": "public, max-age=31536000, immutable",
  });
  expect(plain.headers.has("content-encoding")).toBe(false);
  expect(await packed.text()).toBe(await plain.text());
});

it("answers a missing file or route with an error that is not cached, and never with the page", async () => {
  const { url } = (await startDutyroom()).app;
  for (const [path, code] of Object.entries({ "/assets/gone.js": "no_such_file", "/api/gone": "no_such_route" })) {
    const answer = await fetch(url + path, { headers: { accept: "text/html" } });
    expect([answer.status, answer.headers.get("cache-control")]).toEqual([404, null]);
    expect((await answer.json()).error.code).toBe(code);
  }
});
