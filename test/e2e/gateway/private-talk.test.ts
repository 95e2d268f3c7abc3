import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { idIn, restarter, restartTool } from "../../support/approvals.ts";
import { tempDir } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";

const DIRECT = { chat: "@alice" };

const parrot = ({ lastUserText }) => `You said: ${lastUserText.split("\n").at(-1)}`;

/** Incident 1 is posted to a group, and to the direct chats of alice and bob. */
async function start({ toml = "", ...plan } = {}) {
  const source = alertSourceToml(["hook:ops", "person:alice", "person:bob"], "investigate = false");
  const room = await startDutyroom({ script: parrot, toml: source + toml, ...plan });
  await fire(room, alert("DiskFull"));
  await room.settle();
  return room;
}

/** All that anybody but alice and the admins can come to see. */
async function seenByOthers(room) {
  const before = room.model.requests.length;
  for (const text of ["#1 what is known?", "/incident 1", "/postmortem 1", "/recall zebra"]) {
    await room.ask(text, { user: "bob" });
  }
  await room.ask("#1 what is known?", { user: "bob", chat: "@bob" });
  await room.settle();
  const { key } = await room.api("/api/keys", { name: "wall", role: "operator" });
  const { sessionId } = await room.api("/api/incidents/1");
  const paths = ["incidents/1", "incidents/1/postmortem", `sessions/${sessionId}/mirror`, "sessions", "search?q=zebra"];
  const answers = await Promise.all(paths.map((path) => room.get(`/api/${path}`, key)));
  expect(answers.map(({ status }) => status)).toEqual(paths.map(() => 200));
  return JSON.stringify([
    room.receiver.received.filter(({ chat }) => chat !== DIRECT.chat),
    room.model.requests.slice(before).map(({ raw }) => raw),
    await Promise.all(answers.map((answer) => answer.text())),
  ]);
}

it.each(["thread", "user"])("keeps a direct message about an incident private, with %s sessions", async (scope) => {
  const room = await start({ hook: `session_scope = "${scope}"` });
  const [page] = room.seenIn(DIRECT.chat);
  const answers = [
    await room.ask("#1 zebra quagga, by number", DIRECT),
    await room.ask("is #1 the zebra quagga?", DIRECT),
    await room.ask("zebra quagga, by quote", { ...DIRECT, replyTo: page.id }),
    await room.ask("zebra quagga, in its thread", { ...DIRECT, thread: page.id }),
    await room.ask("/steer #1 zebra quagga, by steering", DIRECT),
  ];
  answers.push(await room.ask("zebra quagga, by quoting the answer", { ...DIRECT, replyTo: answers[0].id }));
  expect((await room.ask("/focus 1", DIRECT)).text).toContain("stay private");
  answers.push(await room.ask("zebra quagga, by focus", DIRECT));
  for (const { text } of answers) expect(text).toMatch(/^\*\*#1\*\*\n\nYou said.*quagga/);
  for (const command of ["/run host_cpu quagga", "/diagnose quagga", "/acc quagga"]) await room.ask(command, DIRECT);
  await room.settle();

  expect(await seenByOthers(room)).not.toContain("quagga");
  expect(room.seenIn(DIRECT.chat).filter(({ text }) => text.includes("stays between us"))).toHaveLength(1);
  expect((await room.ask("/recall zebra", DIRECT)).text).toContain("quagga");
});

it("answers in private from what the incident's chats have said, and from the private talk so far", async () => {
  const room = await start();
  await room.ask("#1 the disk is on db-7", { user: "bob" });
  await room.ask("#1 was it my migration?", DIRECT);
  await room.ask("#1 and now?", DIRECT);
  const { system, turns } = room.model.requests.at(-1);
  expect(system).toMatch(/private conversation about incident #1.*DiskFull.*db-7/s);
  expect(JSON.stringify(turns)).toContain("my migration");
});

it("tells the incident's chats of a /note and an /ack from a direct chat", async () => {
  const room = await start();
  const answer = await room.ask("#1 was it me?", DIRECT);
  await room.ask("/note it was the migration", { ...DIRECT, replyTo: answer.id });
  await room.heard(({ chat, text }) => chat === "ops" && text.includes("it was the migration"));
  await room.ask("#1 /ack", DIRECT);
  expect(await room.api("/api/incidents/1")).toMatchObject({ status: "acknowledged" });
});

it("finds the groups' talk from a direct chat, and takes no private evidence for the incident's", async () => {
  const log = join(tempDir(), "cart.log");
  writeFileSync(log, `${new Date(Date.now() - 60_000).toISOString()} ERROR no space left\n`);
  const room = await start({ toml: `[sources.logs]\ntype = "log_files"\npaths = ['${log}']` });
  await room.ask("#1 the okapi is full", { user: "bob" });
  expect((await room.ask("#1 /recall okapi", DIRECT)).text).toContain("is full");
  await room.ask("#1 /diagnose cart", DIRECT);
  expect((await room.ask("/cause #1 E1 a full disk", DIRECT)).text).toContain("Nothing was confirmed");
});

it("shares a direct chat that was paired with the incident on purpose", async () => {
  const room = await start();
  const code = /\/pair (\w+)/.exec((await room.ask("#1 /pair")).text)[1];
  await room.ask(`/pair ${code}`, DIRECT);
  await room.ask("for everyone", DIRECT);
  await room.heard(({ chat, kind, text }) => chat === "ops" && kind === "relay" && text.includes("for everyone"));
});

it("holds a private conversation to the incident's plan mode, and lets it stop the incident's work", async () => {
  const room = await start({ toml: restartTool().toml, script: restarter });
  const id = idIn(await room.ask("#1 restart api", { user: "bob" }));
  await room.settle();
  expect((await room.ask("#1 /stop", DIRECT)).text).toContain("withdrawn: 1");
  expect((await room.ask(`/approve ${id}`)).text).toContain("changed nothing");
  await room.ask("#1 /plan");
  expect((await room.ask("#1 restart web", DIRECT)).text).toMatch(/Not run.*plan/is);
});

it("withdraws what a direct chat asked for about an incident when that ends, and nothing else", async () => {
  const tool = restartTool();
  const room = await start({ script: restarter, toml: tool.toml });
  await fire(room, alert("Lag", { service: "queue" }));
  await room.settle();
  const request = async (text: string) => {
    await room.say(text, DIRECT);
    return idIn(await room.heard((body) => body.kind === "approval" && body.text.includes(text.split(" ").at(-1))));
  };
  const ended = await request("#1 restart zebra");
  const others = [await request("#2 restart quagga"), await request("restart okapi")];
  await room.ask("/resolve 1");
  await room.settle();
  expect((await room.ask(`/approve ${ended}`, DIRECT)).text).toContain("Withdrawn");
  expect((await room.api("/api/approvals")).items.map(({ id }) => id).sort()).toEqual(others.sort());
  expect(tool.runs()).toEqual([]);
});
