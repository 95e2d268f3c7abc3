import { describe, expect, it } from "vitest";
import { post } from "../../core/outbox/post.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { transact } from "../../core/runtime/runtime.ts";
import { alert, fire, startWatch } from "../support/alerts.ts";
import type { Dutyroom } from "../support/dutyroom.ts";
import { startWithPlatforms } from "../support/platforms.ts";
import { MODES } from "./emulated.ts";

const SLOW = { timeout: 60_000 };
const NEW_STATUS = 460;

it("delivers a page on every platform after refusals with a code that is not known", SLOW, async () => {
  const starts = Object.fromEntries(Object.values(MODES).map((start, index) => [`c${index}`, start]));
  const { room, ...platforms } = await startWithPlatforms(starts);
  const emulators = Object.values(platforms).map(({ emulator }) => emulator);
  // An approval is not put back in the queue as a live page is, so only a retry can bring it.
  const to = Object.entries(platforms).map(([channel, { group }]) => ({ channel, chat: group }));
  for (const emulator of emulators) for (let n = 0; n < 4; n++) emulator.failNextSend("new_code");
  await transact(room.app.runtime, (tx) => post(tx, { to, kind: "approval", say: "May I restart db1?" }));

  const shown = () => emulators.map(({ posts }) => posts.filter(({ text }) => text.includes("restart db1")).length);
  await expect.poll(() => room.clock.advance("2s") ?? shown(), { timeout: 30_000 }).toEqual(emulators.map(() => 1));
});

it("lets a chat's pages and talk pass a page that is always refused, and keeps trying it", SLOW, async () => {
  const { room } = await startWatch();
  let isFussy = true;
  const arrived: string[] = [];
  room.receiver.respond = ({ text }) => {
    if (isFussy && text.includes("Unspeakable")) return NEW_STATUS;
    arrived.push(text);
    return 200;
  };
  const tries = () => room.seenIn("ops").filter(({ text }) => text.includes("Unspeakable")).length;
  await fire(room, alert("Unspeakable"));
  await expect.poll(tries).toBeGreaterThan(0);

  await fire(room, alert("DiskFull"));
  const to = [{ channel: "hook", chat: "ops" }];
  await transact(room.app.runtime, (tx) => post(tx, { to, kind: "notice", say: "Lunch?" }));
  await expect.poll(() => arrived.join()).toMatch(/DiskFull.*Lunch|Lunch.*DiskFull/s);

  const before = tries();
  await expect.poll(() => room.clock.advance("1h") ?? tries()).toBeGreaterThan(before + 1);
  isFussy = false;
  await expect.poll(() => room.clock.advance("2m") ?? arrived.join()).toContain("Unspeakable");
});

it("holds a refused page's own news for a minute, and tells admins of it", SLOW, async () => {
  const { room, firing } = await startWatch({ toml: '[delivery]\nnotify = ["hook:admins"]' });
  await firing(alert("DiskFull"));
  const { sessionId } = await room.api("/api/incidents/1");
  room.receiver.respond = ({ kind }) => (kind === "approval" ? NEW_STATUS : 200);
  const to = [{ channel: "hook", chat: "ops" }];
  await transact(room.app.runtime, (tx) =>
    post(tx, { to, sessionId, kind: "approval", say: "May I?" }, { to, sessionId, kind: "notice", say: "Later news" }),
  );
  const texts = (chat: string) => room.seenIn(chat).map(({ text }) => text);
  await expect.poll(() => texts("ops").filter((text) => text === "May I?").length).toBeGreaterThan(1);
  expect(texts("ops")).not.toContain("Later news");

  room.clock.advance("61s");
  await expect.poll(() => texts("ops")).toContain("Later news");
  await expect.poll(() => texts("admins")).toEqual([expect.stringMatching(/may not have received.*May I.*460/)]);
});

describe("a page that has been refused for minutes", SLOW, () => {
  async function startRefusing(refused: string) {
    const watch = await startWatch({ toml: '[delivery]\nnotify = ["hook:admins"]' });
    const chat = { refused, fault: NEW_STATUS, arrived: [] as string[] };
    watch.room.receiver.respond = (body) => {
      if (body.kind === chat.refused) return chat.fault;
      if (body.chat === "ops") chat.arrived.push(`${body.kind}: ${body.text}`);
      return 200;
    };
    return { ...watch, chat };
  }
  async function refusedOften(room: Dutyroom, times: number) {
    const { db, background } = room.app.runtime;
    const tries = async () => Math.max(...(await db.select().from(outbox)).map(({ attempts }) => attempts));
    for (let n = 1; n <= times; n++) {
      if (n > 1) room.clock.advance("2m");
      await expect.poll(() => background.runAll().then(tries)).toBeGreaterThanOrEqual(n);
    }
  }
  const resolved = (room: Dutyroom) => alert("DiskFull", {}, { status: "resolved", endsAt: room.clock.now() });

  it("never says recovered after its incident has paged again", async () => {
    const { room, firing, after, chat } = await startRefusing("recovery");
    await firing(alert("DiskFull"));
    await fire(room, resolved(room));
    await refusedOften(room, 4);
    await fire(room, alert("DiskFull", {}, { startsAt: room.clock.now() }));
    await expect.poll(() => chat.arrived.join()).toContain("firing again");

    chat.refused = "";
    await after("3m");
    expect(chat.arrived.at(-1)).toContain("firing again");
  });

  it("is told once, in a digest, when its incident ends", async () => {
    const { room, after, chat } = await startRefusing("alert");
    await fire(room, alert("DiskFull"));
    await refusedOften(room, 9);
    await fire(room, resolved(room));
    await expect.poll(async () => (await room.api("/api/incidents/1")).status).toBe("resolved");
    await room.app.runtime.background.runAll();
    await after("3m");
    expect(chat.arrived).toEqual([expect.stringMatching(/ended before this chat could be told.*DiskFull/s)]);
  });

  it.each([NEW_STATUS, 503])("is not passed by what replaces it, after status %d", async (status) => {
    const { room, firing, after, chat } = await startRefusing("approval");
    chat.fault = status;
    await firing(alert("DiskFull"));
    const { sessionId } = await room.api("/api/incidents/1");
    const request = { to: [{ channel: "hook", chat: "ops" }], sessionId, slot: "approval:1" };
    await transact(room.app.runtime, (tx) =>
      post(tx, { ...request, kind: "approval", say: "May I?" }, { ...request, kind: "notice", say: "Denied" }),
    );
    await refusedOften(room, 9);
    chat.refused = "";
    await after("3m");
    expect(chat.arrived.slice(1)).toEqual(["approval: May I?", "notice: Denied"]);
  });
});
