import { expect, it } from "vitest";
import { post } from "../../core/outbox/post.ts";
import { transact } from "../../core/runtime.ts";
import { alert, fire, startWatch } from "../support/alerts.ts";
import { startWithPlatforms } from "../support/platforms.ts";
import { MODES } from "./modes.ts";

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
