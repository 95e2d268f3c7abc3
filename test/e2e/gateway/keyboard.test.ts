import { expect, it } from "vitest";
import { alert, startWatch } from "../../support/alerts.ts";

it("takes commands from a Chinese keyboard, asks no model, and keeps free text as it was typed", async () => {
  const { room, firing } = await startWatch();
  const incident = (id: number) => room.api(`/api/incidents/${id}`);
  await firing(alert("First"));
  await room.ask("/ack。");
  await firing(alert("Second"), alert("Third"));
  await room.ask("／ack　＃２！");
  await room.ask("＃３ ！resolve。");
  expect((await room.api("/api/incidents")).items.map(({ status }) => status)).toEqual([
    "resolved",
    "acknowledged",
    "acknowledged",
  ]);

  await room.ask("、assign ２ ｂｏｂ。");
  expect((await incident(2)).assignee).toBe("bob");
  const note = "见工单＃３４５，ＱＰＳ＝１２００。";
  expect((await room.ask(`/note：＃２　${note}`)).text).toBe("Noted on #2.");
  expect((await room.ask("/incident２。")).text).toContain(note);

  await room.ask("/silence １！");
  await room.ask("/silence ＃２ ２ｈ，扩容到８台。");
  const [second, first] = (await room.api("/api/silences")).items;
  expect([first.incidentId, second.incidentId, second.reason]).toEqual([1, 2, "扩容到８台。"]);
  expect(Date.parse(second.endsAt) - Date.parse(second.startsAt)).toBe(7_200_000);
  expect((await room.ask("/unsilence Ｓ２。")).text).toContain("S2 has ended");
  expect(room.model.requests).toEqual([]);
});

it("answers every command that ends in a full stop as it does without", async () => {
  const { room } = await startWatch();
  const names = [...(await room.ask("/help", { user: "root" })).text.matchAll(/`\/([a-z]+)/g)].map(([, name]) => name);
  expect(names.length).toBeGreaterThan(30);
  for (const name of names) await room.say(`／${name}。`, { user: "root", chat: name });
  await room.settle();
  const asked = room.model.requests.map(({ lastUserText }) => lastUserText);
  expect(asked).toEqual([]);
  for (const name of names)
    expect(
      room.seenIn(name).map(({ kind }) => kind),
      name,
    ).toContain("notice");
});

it("takes Chinese text straight after a harmless command, and asks for a space after any other", async () => {
  const { room, firing } = await startWatch({ script: () => "An answer" });
  await firing(alert("First"));
  for (const text of ["/note已扩容", "／note＃１没有影响"]) expect((await room.ask(text)).text).toBe("Noted on #1.");
  expect((await room.ask("/incident 1")).text).toMatch(/已扩容.*没有影响/s);
  for (const text of ["/ack我来看", "/ack👍"]) expect((await room.ask(text)).text).toContain("acknowledged #1");
  for (const text of ["/resolve不了", "/silence2h", "/maintenance两小时"])
    expect((await room.ask(text)).text).toContain("put a space after its name");
  expect((await room.api("/api/incidents/1")).status).toBe("acknowledged");
  expect((await room.api("/api/silences")).items).toEqual([]);
  for (const text of ["/tmp满了", "/note怎么用", "/resolve命令是干什么的"])
    expect((await room.ask(text)).text).toContain("An answer");
});
