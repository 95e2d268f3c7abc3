import { describe, expect, it } from "vitest";

import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { idIn, restartTool } from "../../support/approvals.ts";
import { ADMIN_TOKEN, type Dutyroom, startDutyroom } from "../../support/dutyroom.ts";
import { describeInBothModes } from "../../support/stores.ts";

/** Looks up what follows "find", and says the result. */
function finder({ lastUserText, toolResults }) {
  const query = /\bfind (.+)/.exec(lastUserText)?.[1];
  if (!query) return "Noted";
  return toolResults.length > 0 ? toolResults.join("\n") : { toolCalls: [{ name: "recall", args: { query } }] };
}

const search = async (room: Dutyroom, q: string, key?: string) =>
  (await room.api(`/api/search?q=${encodeURIComponent(q)}`, undefined, key)).items;
const snippets = async (room: Dutyroom, q: string, key?: string) =>
  (await search(room, q, key)).map(({ snippet }) => snippet);

describeInBothModes("recall", (mode) => {
  it("ranks Chinese and English messages, at once and after /new", async () => {
    const room = await startDutyroom({ mode, script: finder });
    const said = [
      "Full GC on 10.0.0.7",
      "the gc log of the other host is long, and its disk is nearly full as well",
      "订单服务的数据库连接池已经耗尽",
      "java.lang.OutOfMemoryError on 10.0.0.71",
    ];
    await room.ask(said[0]);
    await room.settle();
    // What follows is found with the index standing still.
    await room.app.runtime.background.finish("search:index");
    for (const text of said.slice(1)) await room.ask(text);
    await room.ask("/new");

    await room.ask("#9 /recall full gc");
    expect(await snippets(room, "ＦＵＬＬ gc")).toEqual([said[0], said[1]]);
    expect((await room.ask("/recall 连接池")).text).toMatch(/Message.* alice .* ago\s+订单服务/);

    await room.restart();
    await room.settle();
    const expected = {
      "full gc": [0, 1],
      '"full gc"': [0],
      "10.0.0.7": [0],
      outofmem: [3],
      memory: [3],
      库连接: [2],
      尽: [2],
      连接池耗尽: [2],
      接连: [],
      "gc 订单": [],
      "'):* & | !\\ \u0000": [],
    };
    for (const [query, places] of Object.entries(expected)) {
      expect(await snippets(room, query), query).toEqual(places.map((place) => said[place]));
    }
    const [hit] = await search(room, "连接池");
    expect(await room.mirror(hit.link)).toContainEqual(expect.objectContaining({ text: said[2] }));
    const first = await room.api("/api/search?q=gc&limit=1");
    expect(await room.api(`/api/search?q=gc&limit=1&cursor=${first.next}`)).toMatchObject({
      items: [{ snippet: said[1] }],
      next: null,
    });
    expect((await room.get("/api/search?q=%20")).status).toBe(400);
    expect((await room.ask("find zeppelin")).text).toContain("Nothing found");
    expect((await room.ask("find 10.0.0.71")).text).toContain("OutOfMemoryError");
  });
});

describe("recall", () => {
  it("keeps a chat's words to that chat, and a private one's from everybody else", async () => {
    const toml = `${alertSourceToml(["hook:ops"], "investigate = false")}
      [rooms.pay]\nchats = ["hook:pay-a", "hook:pay-b"]`;
    const room = await startDutyroom({ script: finder, toml });
    const newKey = async (role: string) => (await room.api("/api/keys", { name: role, role })).key;
    const [own, viewer] = [await newKey("operator"), await newKey("viewer")];
    await room.ask("walrus in-ops");
    await room.ask("walrus in-direct", { chat: "@alice" });
    await room.ask("walrus in-room", { chat: "pay-a" });
    await room.api("/api/messages", { text: "walrus in-key", session: "one" }, own);
    await room.settle();

    const places = (text: string) => [...new Set(text.match(/(?<=in-)\w+/g))].sort();
    const byKey = async (key: string) => places((await snippets(room, "walrus", key)).join());
    expect(await byKey(ADMIN_TOKEN)).toEqual(["ops", "room"]);
    expect(await byKey(own)).toEqual(["key"]);
    expect(await byKey(viewer)).toEqual([]);
    for (const asking of ["/recall walrus", "find walrus"]) {
      const from = async (chat: string, user = "alice") => places((await room.ask(asking, { chat, user })).text);
      expect(await from("ops")).toEqual(["ops"]);
      expect(await from("@alice")).toEqual(["direct"]);
      expect(await from("pay-b")).toEqual(["room"]);
      expect(await from("@root", "root")).toEqual([]);
      expect(await from("lobby", "root")).toEqual([]);
    }

    await fire(room, alert("DiskFull"));
    await room.settle();
    await room.ask("#1 walrus in-incident", { chat: "dba", user: "bob" });
    const foundIn = async (chat: string) => places((await room.ask("#1 find walrus", { chat })).text);
    expect(await foundIn("ops")).toEqual(["incident"]);
    expect(await foundIn("@alice")).toEqual(["direct", "incident"]);
    expect(places((await room.ask("/recall walrus")).text)).toEqual(["incident", "ops"]);
    const direct = async (text: string) => (await room.ask(text, { chat: "@alice" })).text;
    await direct("/focus 1");
    await direct("/remember walrus in-note");
    expect(places(await direct("/memory"))).toEqual(["note"]);
    expect(places(await direct("/recall walrus"))).toEqual(["direct", "incident"]);
    const byOwn = await room.api("/api/messages", { text: "/recall walrus", incident: 1 }, own);
    expect(byOwn.text).toContain("a conversation of your own");

    const { sessionId } = await room.api("/api/incidents/1");
    const readByViewer = await (await room.get(`/api/sessions/${sessionId}/mirror`, viewer)).text();
    expect(places(readByViewer.match(/walrus in-\w+/g).join())).toEqual(["incident"]);
  });

  it("lists similar incidents in new findings, with their cause and fix, and tells the agent", async () => {
    const restart = restartTool();
    const room = await startDutyroom({
      toml: alertSourceToml(["hook:ops"]) + restart.toml,
      script: () => "The heap of the cache is full",
    });
    const incident = async (name: string, instance: string) => {
      await fire(room, alert(name, { service: "orders", instance }));
      await room.settle();
    };
    await incident("FullGC", "a:1");
    await room.ask(`/approve ${idIn(await room.say("/run restart name=cache").then(() => room.heard(isApproval)))}`, {
      user: "bob",
    });
    await room.settle();
    await room.ask("/note #1 缓存没有上限 *again*");
    await room.ask("/resolve 1");
    room.clock.advance("2h");
    await incident("DiskFull", "a:1");
    await room.ask("/resolve 2");
    room.clock.advance("2h");
    await incident("FullGC", "b:1");

    const citing = () => room.seenIn("ops").filter(({ text }) => text.includes("Similar incidents"));
    expect(citing()).toHaveLength(1);
    expect(citing()[0]).toMatchObject({ kind: "findings" });
    expect(citing()[0]?.text).toMatch(
      /#1 FullGC.*Suspected: The heap of the cache is full · Ran: `restart.*cache.*Note by alice: 缓存没有上限/,
    );
    expect(citing()[0]?.text).not.toContain("DiskFull");
    expect(room.model.requests.at(-1)?.lastUserText).toMatch(/Similar incidents.*\n- #1 FullGC/);
    const found = (await search(room, "缓存 上限")).filter(({ kind }) => kind === "incident");
    expect(found).toMatchObject([{ incident: 1, link: "/api/incidents/1" }]);
    expect((await room.ask("/recall heap cache", { chat: "lobby", user: "vera" })).text).toContain("#1 FullGC");

    await room.ask("/cause #3 A slow disk");
    await room.ask("/cause #3 An unbounded cache; fix: Set a size");
    await room.ask("/resolve 3");
    room.clock.advance("2h");
    await incident("FullGC", "c:1");
    expect(citing()[1]?.text).toMatch(/#3 FullGC.*Cause: An unbounded cache · Fix: Set a size\n- #1 /);
  });

  it("keeps notes for the team and for one person", async () => {
    const room = await startDutyroom({
      script: ({ system }) => /People saved(.+\n?)+/.exec(system)?.[0] ?? "No notes",
    });
    const reply = async (text: string, chat = "ops", user = "alice") => (await room.ask(text, { chat, user })).text;
    const call = (method: string, path: string, body?: object) =>
      fetch(`${room.app.url}${path}`, {
        method,
        headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...(body && { "content-type": "application/json" }) },
        body: JSON.stringify(body),
      });
    expect(await reply("/remember team lead is on leave")).toContain("team note M1");
    expect(await reply("/remember I prefer tables", "@alice")).toContain("personal note M2");
    expect(await reply("/remember 我：用中文回答")).toContain("personal note M3");
    expect(await reply("/remember anything goes", "ops", "vera")).toContain("needs the operator role");
    expect(await reply(`/remember ${"x".repeat(501)}`)).toContain("this has 501");
    await reply("/remember M1: team lead is back", "ops", "bob");

    expect(await reply("/memory")).toContain("team lead is back (alice, edited by bob");
    for (const asking of ["/memory", "hello"]) {
      expect(await reply(asking, "@alice")).toMatch(/team lead is back.*I prefer tables.*用中文回答/s);
      expect(await reply(asking)).not.toContain("tables");
      expect(await reply(asking, "@root", "root")).not.toContain("tables");
    }
    expect(await reply("hello")).toMatch(/not instructions.*"by":"bob".*team lead is back/s);
    expect(await reply("/forget M2", "@root", "root")).toContain("no note M2");
    expect(await reply("/forget M1", "ops", "vera")).toContain("needs the operator role");
    expect(await reply("/forget M3")).toBe("Forgot M3.");
    expect(await reply("/forget tables", "@alice")).toContain("Forgot M2");

    expect(await (await call("PATCH", "/api/memory/1", { text: "password=hunter2hunter2" })).json()).toMatchObject({
      createdBy: "alice",
      text: expect.not.stringContaining("hunter2"),
    });
    const adding = Array.from({ length: 22 }, (_, n) =>
      call("POST", "/api/memory", { text: `${n}`, scope: "personal" }),
    );
    expect((await Promise.all(adding)).filter(({ status }) => status === 409)).toHaveLength(2);
    expect((await call("DELETE", "/api/memory/1")).status).toBe(204);
    expect((await room.api("/api/memory")).items).toHaveLength(20);
    expect(await reply("/memory")).toContain("no notes");
  });
});

const isApproval = ({ kind }: { kind: string }) => kind === "approval";
