import { expect, it, vi } from "vitest";
import { transact } from "../../../core/runtime/runtime.ts";
import { Feed } from "../../../gateway/mirror/feed.ts";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { alert, startWatch } from "../../support/alerts.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, startDutyroom } from "../../support/dutyroom.ts";
import { echo } from "../../support/scripts.ts";
import { cluster, quickestMode } from "../../support/stores.ts";

async function listen(url: string, key = ADMIN_TOKEN, { query = "", headers = {} } = {}) {
  const answer = await fetch(`${url}/api/events${query}`, { headers: { authorization: `Bearer ${key}`, ...headers } });
  expect(answer.headers.get("content-type")).toContain("text/event-stream");
  const stream = {
    text: "",
    ended: false,
    lines: () => [...stream.text.matchAll(/^data: (.*)\n\n/gm)].map(([, json]) => JSON.parse(json)),
    heard: (fields: object) => expect.poll(stream.lines).toContainEqual(expect.objectContaining(fields)),
  };
  async function read() {
    for await (const chunk of answer.body.pipeThrough(new TextDecoderStream())) stream.text += chunk;
    stream.ended = true;
  }
  void read();
  return stream;
}

const changed = (kind: string, change: string) => ({ type: "record.changed", kind, change });

it("shows a viewer incidents, silences, channels and its own talk, and nobody else's", async () => {
  const { room, firing } = await startWatch();
  const { key } = await room.api("/api/keys", { name: "wall", role: "viewer" });
  const other = await room.api("/api/keys", { name: "other", role: "viewer" });
  const [viewer, admin] = [await listen(room.app.url, key), await listen(room.app.url)];
  const records = await listen(room.app.url, ADMIN_TOKEN, { query: "?types=record.changed" });

  await room.ask("private in chat", { chat: "@alice" });
  await room.api("/api/messages", { text: "private by key" }, other.key);
  await room.api("/api/messages", { text: "my own" }, key);
  await firing(alert("DiskFull"));
  await room.api("/api/incidents/1/silence", {});
  await room.receiver.stop();
  await room.api("/api/channels/hook/test", { chat: "ops" });

  await viewer.heard(changed("channel", "failing"));
  await viewer.heard({ ...changed("incident", "open"), id: "1" });
  await viewer.heard(changed("silence", "created"));
  await viewer.heard({ type: "message.out", kind: "alert" });
  await viewer.heard({ type: "message.in", text: "my own" });
  expect(viewer.text).not.toContain("private");
  await admin.heard({ text: "private in chat" });
  await records.heard(changed("silence", "created"));
  expect(new Set(records.lines().map(({ type }) => type))).toEqual(new Set(["record.changed"]));
});

it("keeps a quiet stream alive, and ends it when its key is revoked or expires", async () => {
  const room = await startDutyroom();
  const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
  const brief = await room.api("/api/keys", { name: "brief", role: "viewer", expiresAt });
  const lost = await room.api("/api/keys", { name: "lost", role: "viewer" });
  const [expiring, revoked] = [await listen(room.app.url, brief.key), await listen(room.app.url, lost.key)];
  await expect.poll(() => expiring.text && revoked.text).toContain("id: ");

  await fetch(`${room.app.url}/api/keys/${lost.id}`, {
    method: "DELETE",
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  room.clock.advance("20s");
  await expect.poll(() => revoked.ended).toBe(true);
  await expect.poll(() => expiring.text).toContain(": keep-alive");
  expect(expiring.ended).toBe(false);
  room.clock.advance("1h");
  await expect.poll(() => expiring.ended).toBe(true);
});

it.runIf(quickestMode === cluster)("resumes at another gateway with nothing lost or repeated", async () => {
  const room = await startDutyroom({ script: echo });
  const settings = await loadSettings(room.writeConfig({ dataDir: tempDir() }), room.env);
  const second = await startApp(settings, { role: "gateway", logTo: { write() {} } });
  tidyAfterTest(second.stop);
  const before = await listen(second.url, ADMIN_TOKEN, { query: "?after=0" });
  await room.ask("one");
  await before.heard({ type: "message.out", text: "one" });
  await second.stop();
  await expect.poll(() => before.ended).toBe(true);

  await transact(room.app.runtime, async (tx) => {
    for (let id = 1; id <= 1200; id++)
      tx.record(undefined, { type: "record.changed", kind: "task", id: `${id}`, change: "made" });
  });
  const headers = { "last-event-id": [...before.text.matchAll(/^id: (\d+)$/gm)].at(-1)[1] };
  const after = await listen(room.app.url, ADMIN_TOKEN, { query: "?after=0", headers });
  await after.heard({ kind: "task", id: "1200" });
  const seqs = [...before.lines(), ...after.lines()].map(({ seq }) => seq);
  expect(seqs).toEqual(seqs.map((_seq, at) => at + 1));
});

it("reads once for all the listeners at one position", async () => {
  const feed = new Feed(undefined);
  const read = vi.spyOn(feed, "read").mockResolvedValue({ entries: [], isBehind: false });
  await Promise.all([7, 7, 7, 3].map((after) => feed.readOnNextBeat(after)));
  await feed.readOnNextBeat(7);
  expect(read.mock.calls).toEqual([[7], [3], [7]]);
});
