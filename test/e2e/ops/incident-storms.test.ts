import { describe, expect, it } from "vitest";
import { alertDeliveries } from "../../../ops/alerts/tables.ts";
import { ALERT_SECRET, alert, fire, startWatch } from "../../support/alerts.ts";
import { gate } from "../../support/gate.ts";

const many = (length, make) => Array.from({ length }, (_, n) => make(n));

describe("a storm", () => {
  it("of 3,000 hosts in one body of several megabytes is one short card, with hundreds of labels too", async () => {
    const { firing, news } = await startWatch();
    const annotations = { description: "The host does not answer. ".repeat(40) };
    const labels = Object.fromEntries(many(400, (n) => [`label${n}`, "value"]));
    await firing(
      ...many(2998, (n) => alert("Down", { host: `h${n}`, severity: "warning" }, { annotations })),
      ...many(2, (n) => alert("Down", { ...labels, last: `${n}` }, { annotations })),
    );
    const [card, ...more] = news();
    expect(card).toMatch(/3000 of 3000 firing.*label0=value.*and 2995 more/s);
    expect([Buffer.byteLength(card) < 2000, more]).toEqual([true, []]);
  });

  it("of 3,000 kinds is one digest with the worst first, lets a lone critical alert by, and recovers once", async () => {
    const { firing, recovered, after, news } = await startWatch();
    const storm = many(3000, (n) => alert(`Rule${n}`, { severity: n === 2999 ? "critical" : "warning" }));
    await firing(...storm);
    expect(news()).toEqual([expect.stringMatching(/#1 Alert storm.*3000 of 3000.*Rule2999.*Rule0.*and 2995 more/s)]);
    await firing(alert("PaymentsDown"));
    expect(news()).toEqual([expect.stringContaining("#2 PaymentsDown")]);
    await after("10m");
    for (const from of [0, 1000, 2000]) await recovered(...storm.slice(from, from + 1000));
    await after("10m");
    expect(news()).toEqual([
      expect.stringMatching(/2000 of 3000 firing.*and 995 more/s),
      expect.stringMatching(/Recovered: #1 Alert storm.*10m.*3000 alerts in all/s),
    ]);
  });

  it("pages again for any new critical alert once acknowledged, then for new kinds at most twice a minute", async () => {
    const { room, firing, after, cards } = await startWatch();
    const hosts = (name, from) => many(12, (n) => alert(name, { host: `h${from + n}` }));
    await firing(...many(20, (n) => alert(`Rule${n}`)));
    await room.ask("/ack 1");
    await firing(...hosts("Rule0", 0));
    expect(cards().slice(1)).toEqual([expect.stringMatching(/Rule0 host=h.*and 7 more/s)]);
    expect((await room.api("/api/incidents/1")).status).toBe("open");
    await firing(...hosts("Rule0", 12));
    await after("40s");
    expect(cards()).toHaveLength(2);

    await firing(...hosts("Rule0", 24), ...hosts("PaymentsDown", 0));
    await after("5s");
    expect(cards().slice(2)).toEqual([expect.stringMatching(/of a new kind.*PaymentsDown/s)]);
    await firing(...hosts("LoginDown", 0));
    await after("5s");
    expect(cards()).toHaveLength(3);
    await after("25s");
    expect(cards().slice(3)).toEqual([expect.stringContaining("LoginDown")]);
  });

  it.each([
    ["one kind", (n) => alert("Down", { host: `h${n}` }), 3],
    ["200 kinds", (n) => alert(`Rule${n}`), 18],
  ])("of 200 requests of %s loses none, and says little", async (_name, make, mostMessages) => {
    const { room, after, news } = await startWatch();
    for (const one of many(200, make)) await fire(room, one);
    await after("1s");
    expect(news().length).toBeLessThanOrEqual(mostMessages);
    const { items } = await room.api("/api/incidents");
    expect(items.reduce((sum, { alertCount }) => sum + alertCount, 0)).toBe(200);
  });
});

describe("a huge request", () => {
  it.each([
    ["members", 300_000, "50000 members"],
    ["objects", 5_000_000, "500000 objects"],
  ])("with too many %s is refused with the remedy", async (_what, length, limit) => {
    const { room } = await startWatch();
    const response = await room.post("/alerts/am", `{"alerts":[${"{},".repeat(length)}{}]}`, ALERT_SECRET);
    expect([response.status, (await response.json()).error.message]).toEqual([
      413,
      expect.stringMatching(`${limit}.*smaller parts`),
    ]);
  });

  it("with labels of a megabyte keeps their starts, and their alerts apart", async () => {
    const { room, firing } = await startWatch();
    await firing(...["a", "b"].map((end) => alert("Long", { query: "select ".repeat(150_000) + end })));
    const { items } = await room.api("/api/incidents/1/alerts");
    expect(items.map(({ labels }) => labels.query.length)).toEqual([4096, 4096]);
  });

  it("of unreadable members counts them all, and pages for the one that can be read", async () => {
    const { room, cards } = await startWatch();
    const response = await room.post(
      "/alerts/am",
      { alerts: [...many(3000, () => ({})), alert("Down")] },
      ALERT_SECRET,
    );
    expect(await response.json()).toMatchObject({ stored: 1, unreadable: 3000 });
    await room.settle();
    expect(cards()).toHaveLength(1);
  });

  it("of separate incidents pages the worst first, lets another by, and loses none across a restart", async () => {
    const { room, cards } = await startWatch({ toml: "[incidents]\nstorm_threshold = 10000" });
    const flood = many(250, (n) => alert(`Rule${n}`, { severity: n === 249 ? "critical" : "warning" }));
    await fire(room, ...flood);
    await fire(room, alert("Unrelated", { severity: "warning" }));
    await room.heard(({ text }) => text.includes("Unrelated"));
    expect([cards()[0], cards().findIndex((text) => text.includes("Unrelated")) < 200]).toEqual([
      expect.stringContaining("Rule249"),
      true,
    ]);
    await room.restart();
    await room.settle();
    expect(new Set(cards()).size).toBe(251);
    await fire(room, ...flood.map((one) => ({ ...one, status: "resolved" })));
    await room.settle();
    expect((await room.api("/api/incidents?status=open")).items).toMatchObject([
      { title: expect.stringContaining("Unrelated") },
    ]);
  });
});

it("tells of both a firing and its recovery that waited through a restart, here in Chinese", async () => {
  const { room, after, news } = await startWatch({ hook: 'language = "zh"' });
  const blip = { identity: "blip", name: "Blip", severity: "warning", labels: { host: "a" } };
  const stored = {
    source: "am",
    state: "pending",
    alertCount: 1,
    traceId: "backlog",
    receivedAt: room.clock.now(),
  } as const;
  await room.app.runtime.background.finish("alerts");
  await room.app.runtime.db.insert(alertDeliveries).values([
    { ...stored, onlyFiring: true, content: JSON.stringify([{ ...blip, status: "firing" }]) },
    { ...stored, content: JSON.stringify([{ ...blip, status: "resolved" }]) },
  ]);
  await room.restart();
  await after("1s");
  expect(news()).toEqual([expect.stringMatching(/#1 Blip.*开始于/s), expect.stringMatching(/已恢复：#1 Blip.*持续/s)]);
});

it("still pages for an alert that loses one deadlock after another", async () => {
  const { room } = await startWatch();
  for (const statement of [
    "create sequence tries",
    `create function lose() returns trigger language plpgsql as $$
       begin if nextval('tries') <= 5 then raise deadlock_detected; end if; return new; end $$`,
    "create trigger lose before insert on incidents for each row execute function lose()",
  ])
    await room.app.runtime.db.execute(statement);
  await fire(room, alert("DiskFull"));
  await room.heard(({ kind, text }) => kind === "alert" && text.includes("DiskFull"));
});

it("investigates the worst first, and answers a question meanwhile even with one place", async () => {
  const [started, model] = [[] as string[], gate()];
  const { room } = await startWatch({
    toml: "[worker]\nconcurrency = 1",
    script({ lastUserText }) {
      if (lastUserText.endsWith("hello")) return "Here.";
      started.push(/Minor|Middling|Grave/.exec(lastUserText)?.[0] ?? lastUserText);
      return model.opened.then(() => "Found.");
    },
  });
  await fire(room, alert("Minor", { severity: "info" }), alert("Middling", { severity: "warning" }), alert("Grave"));
  await expect.poll(() => started).toHaveLength(1);
  await room.app.runtime.background.runAll();
  expect((await room.ask("hello", { chat: "lobby" })).text).toBe("Here.");
  expect(started).toEqual(["Grave"]);
  model.open();
  await expect.poll(() => started).toEqual(["Grave", "Middling", "Minor"]);
});
