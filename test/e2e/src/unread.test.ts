import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { finished } from "node:stream/promises";
import { sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { WebSocket } from "ws";
import { mirrorPage, PAGE_BYTES } from "../../../gateway/mirror/read.ts";
import { UNREAD_JOB } from "../../../src/http/unread.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, type Dutyroom, startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";

const MIB = 2 ** 20;
const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" };

const storeLines = (room: Dutyroom, count: number, bytes: number) =>
  room.app.runtime.db.execute(
    sql.raw(`insert into events (seq, at, event)
      select n, now(), jsonb_build_object('type', 'model.failed', 'error', repeat('x', ${bytes}))
      from generate_series(1, ${count}) n`),
  );

/** Resolves with the headers, and reads no further. */
async function askAndStopReading(room: Dutyroom, path: string, body?: object): Promise<IncomingMessage> {
  const asking = request(`${room.app.url}${path}`, { method: body ? "POST" : "GET", headers, agent: false });
  tidyAfterTest(async () => void asking.destroy());
  const [response] = await once(asking.on("error", () => {}).end(JSON.stringify(body)), "response");
  expect(response.statusCode).toBe(200);
  return response.on("error", () => {});
}

const expectCutOff = (response: IncomingMessage) => expect(finished(response.resume())).rejects.toThrow("aborted");

/** How many have been hung up on, after another look. */
async function dropped(room: Dutyroom, after = "0s") {
  room.clock.advance(after);
  await room.app.runtime.background.runNow(UNREAD_JOB);
  return room.logs.reduce((sum, { clients }) => sum + Number(clients ?? 0), 0);
}

it("reads the mirror in pages of a bounded size, which together hold every line", async () => {
  const room = await startDutyroom();
  await storeLines(room, 40, PAGE_BYTES / 4);
  const { db } = room.app.runtime;
  expect(await mirrorPage(db, 0)).toMatchObject({ lines: { length: 4 }, isFull: true });
  expect(await mirrorPage(db, 38)).toMatchObject({ lines: { length: 2 }, isFull: false });
  expect((await room.mirror()).map(({ seq }) => seq)).toEqual(Array.from({ length: 40 }, (_, at) => at + 1));
});

it("hangs up on thirty event streams and a mirror download that are never read, and on no reader", async () => {
  const room = await startDutyroom();
  await storeLines(room, 48, MIB / 4);
  const paths = [...Array(30).fill("/api/events?after=0"), "/api/mirror"];
  const unread = await Promise.all(paths.map((path) => askAndStopReading(room, path)));
  const reader = await askAndStopReading(room, "/api/events");
  let heard = "";
  reader.on("data", (text) => (heard += text));

  await expect.poll(() => dropped(room, "1m")).toBe(paths.length);
  await Promise.all(unread.map(expectCutOff));
  await room.ask("/whoami");
  await expect.poll(() => heard).toContain("/whoami");
});

it("hangs up at once when much is unread altogether", async () => {
  const room = await startDutyroom();
  await storeLines(room, 1, 16 * MIB);
  for (let client = 0; client < 5; client++) await askAndStopReading(room, "/api/mirror");
  await expect.poll(() => dropped(room)).toBe(3);
});

it("hangs up on an editor's WebSocket that is not read", async () => {
  const room = await startDutyroom();
  const socket = new WebSocket(`${room.app.url}/acp`, { headers }).on("error", () => {});
  tidyAfterTest(async () => socket.terminate());
  await once(socket, "open");
  socket.send(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: 1 } }));
  await once(socket, "message");
  socket.pause();
  for (let id = 2; id < 14; id++) socket.send(JSON.stringify({ jsonrpc: "2.0", id, method: "x".repeat(MIB) }));
  await expect.poll(() => dropped(room, "1h")).toBe(1);
});

it.each([
  ["/api/messages", { text: "go on", stream: true }],
  ["/v1/chat/completions", { model: "sre", messages: [{ role: "user", content: "go on" }], stream: true }],
])("keeps no more of a run than a few megabytes for a client of %s that is behind", async (path, body) => {
  const model = gate();
  const room = await startDutyroom({ script: () => model.opened.then(() => "done") });
  const unread = await askAndStopReading(room, path, body);
  const ref = String(unread.headers["x-run-id"]);
  const progress = { kind: "text", delta: "word ".repeat(MIB / 5) } as const;
  for (let burst = 0; burst < 16; burst++) {
    room.app.runtime.bus.publish({ type: "progress", origin: { channel: "api", chat: "any", ref }, progress });
  }
  await expectCutOff(unread);
  model.open();
});
