import { expect, it } from "vitest";
import { SignIns } from "../../../gateway/access/sign-ins.ts";
import { signIns } from "../../../gateway/access/tables.ts";
import { loadSettings } from "../../../src/config.ts";
import { ADMIN_TOKEN, type Dutyroom, startDutyroom } from "../../support/dutyroom.ts";

const CONSOLE = { "x-dutyroom-console": "1" };

function browserOf(room: Dutyroom) {
  const post = (path: string, body: object, headers: Record<string, string>) =>
    fetch(room.app.url + path, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  return {
    post,
    async signIn(proof: object, headers = {}) {
      const answer = await post("/auth/sign-in", proof, { ...CONSOLE, ...headers });
      const [cookie = "", ...attributes] = answer.headers.get("set-cookie")?.split("; ") ?? [];
      return { status: answer.status, cookie, attributes };
    },
    async statusOf(cookie: string, path = "/api/me") {
      const answer = await fetch(room.app.url + path, { headers: { cookie } });
      await answer.body?.cancel();
      return answer.status;
    },
  };
}

it("exchanges a key for a cookie that only the console's own pages can use", async () => {
  const room = await startDutyroom({ server: 'public_url = "https://duty.example.com"' });
  const { post, signIn, statusOf } = browserOf(room);
  const { key } = await room.api("/api/keys", { name: "olga", role: "operator" });

  expect(await signIn({ key: "wrong" })).toMatchObject({ status: 401, cookie: "" });
  expect((await signIn({ key, link: "both" })).status).toBe(400);
  expect((await signIn({ key }, { origin: "http://127.0.0.1:1" })).status).toBe(403);
  expect((await post("/auth/sign-in", { key }, {})).status).toBe(403);

  const { cookie, attributes } = await signIn({ key: ` ${key}\n` });
  expect(attributes).toEqual(expect.arrayContaining(["HttpOnly", "SameSite=Strict", "Path=/"]));
  expect(attributes).not.toContain("Secure");
  for (const behindTls of [{ origin: "https://duty.example.com" }, { "x-forwarded-proto": "https" }]) {
    expect((await signIn({ key }, behindTls)).attributes).toContain("Secure");
  }
  const token = cookie.replace("dutyroom=", "");
  expect(JSON.stringify(await room.app.runtime.db.select().from(signIns))).not.toContain(token);
  expect((await room.get("/api/me", token)).status).toBe(401);

  for (const path of ["/api/me", "/api/events", "/v1/models"]) expect(await statusOf(cookie, path), path).toBe(200);
  expect(await statusOf(cookie, "/api/keys")).toBe(403);
  expect((await post("/mcp", {}, { cookie, ...CONSOLE })).status).toBe(401);

  const say = async (headers: object) =>
    (await post("/api/messages", { text: "/status" }, { cookie, ...headers })).status;
  expect(await say({ ...CONSOLE, origin: room.app.url })).toBe(200);
  expect(await say({ origin: room.app.url })).toBe(403);
  for (const origin of ["http://127.0.0.1:1", "https://wiki.example.com", "null"]) {
    expect(await say({ ...CONSOLE, origin, "sec-fetch-site": "same-site" }), origin).toBe(403);
  }
});

it("ends a sign-in with sign-out, its key, the admin token or its time, and lets a link in once", async () => {
  const room = await startDutyroom({ server: 'sign_in_lifetime = "2h"' });
  const { post, signIn, statusOf } = browserOf(room);
  const remove = (path: string) =>
    fetch(room.app.url + path, { method: "DELETE", headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
  const newLink = async (key?: string) => (await room.api("/api/sign-ins/links", {}, key)).url.split("/sign-in#")[1];
  const { id, key } = await room.api("/api/keys", { name: "ada", role: "admin" });

  const [left, kept] = [await signIn({ key }), await signIn({ key })];
  const signedOut = await post("/auth/sign-out", {}, { cookie: left.cookie, ...CONSOLE });
  expect(signedOut.headers.get("set-cookie")).toContain("dutyroom=; Max-Age=0");
  expect([await statusOf(left.cookie), await statusOf(kept.cookie)]).toEqual([401, 200]);

  const [link, unused] = [await newLink(key), await newLink(key)];
  expect(await statusOf(`dutyroom=${link}`)).toBe(401);
  const raced = await Promise.all([signIn({ link }), signIn({ link })]);
  expect(raced.map(({ status }) => status).sort()).toEqual([204, 401]);
  const linked = raced.map(({ cookie }) => cookie).join("");
  expect(await statusOf(linked)).toBe(200);

  const stream = await fetch(`${room.app.url}/api/events`, { headers: { cookie: kept.cookie } });
  await remove(`/api/keys/${id}`);
  room.clock.advance("5s");
  await stream.text();
  expect([await statusOf(kept.cookie), await statusOf(linked)]).toEqual([401, 401]);
  expect((await signIn({ link: unused })).status).toBe(401);

  const [admin, late] = [await signIn({ key: ADMIN_TOKEN }), await newLink()];
  const startedWith = async (DUTYROOM_ADMIN_TOKEN: string) => {
    const settings = await loadSettings(room.writeConfig(), { DUTYROOM_ADMIN_TOKEN });
    return new SignIns(room.app.runtime, room.app.keys, settings).holderOf(admin.cookie.replace("dutyroom=", ""));
  };
  expect(await startedWith(ADMIN_TOKEN)).toMatchObject({ actor: { role: "admin" } });
  expect(await startedWith("another-token")).toBeUndefined();

  room.clock.advance("1h");
  expect([(await signIn({ link: late })).status, await statusOf(admin.cookie)]).toEqual([401, 200]);
  room.clock.advance("1h");
  expect(await statusOf(admin.cookie)).toBe(401);

  const last = await signIn({ key: ADMIN_TOKEN });
  await remove("/api/sign-ins");
  expect(await statusOf(last.cookie)).toBe(401);

  const by = (name: string, action: string, details = {}) =>
    expect.objectContaining({ actor: expect.objectContaining({ name }), action, details });
  expect((await room.api("/api/audit")).items).toEqual(
    expect.arrayContaining([
      by("ada", "console.signed_in", { method: "key", address: "127.0.0.1" }),
      by("ada", "console.signed_in", { method: "link", address: "127.0.0.1" }),
      by("ada", "console.signed_out"),
      by("admin", "console.all_signed_out"),
    ]),
  );
});
