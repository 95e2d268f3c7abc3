import { describe, expect, it } from "vitest";
import { HOUR_MS, later } from "../../../core/util/clock.ts";
import { alerts } from "../../../ops/incidents/tables.ts";
import { silences } from "../../../ops/silences/tables.ts";
import { alert, startWatch } from "../../support/alerts.ts";
import { idIn } from "../../support/approvals.ts";
import { ADMIN_TOKEN } from "../../support/dutyroom.ts";
import { describeInBothModes } from "../../support/stores.ts";

const route = (chat: string, matchers: string) =>
  `[alert_routes.${chat}]\nmatchers = ["${matchers}"]\ndeliver_to = ["hook:${chat}"]\n`;
const TEAMS = route("dba", "team='db'") + route("web", "{team=web}") + route("pay", "team==pay，env=~(?i)PROD");
const PRIVATELY = { chat: "@alice" };
const inHours = (hours: number) => later(new Date(), hours * HOUR_MS).toISOString();
const configured = (matchers: string, more = "") =>
  `[maintenance.big]\nmatchers = ['${matchers}']\nstarts_at = ${inHours(-1)}\nends_at = ${inHours(2)}\n${more}`;

async function start(plan = {}) {
  const watch = await startWatch({ toml: TEAMS, ...plan });
  const { room } = watch;
  const heardIn = async (chat: string, kind: string) => {
    await room.settle();
    return room.seenIn(chat).flatMap((body) => (body.kind === kind ? body.text : []));
  };
  return {
    ...watch,
    pagesIn: (chat: string) => heardIn(chat, "alert"),
    noticesIn: (chat: string) => heardIn(chat, "notice"),
    inForce: async () => (await room.api("/api/silences")).items.map(({ matchers }) => matchers.join(", ")),
  };
}

describe("a window's matchers", () => {
  it("spare the team and the environment that they mean to", async () => {
    const { room, firing, pagesIn } = await start();
    await room.ask("/maintenance 2h env=prod team!='db'");
    await room.ask("/maintenance confirm S1");
    await room.ask("/maintenance 2h service=cart env＝staging 升级");
    await firing(alert("Lag", { env: "prod", team: "db" }), alert("Slow", { env: "prod", team: "web" }));
    await firing(
      alert("Hidden", { service: "cart", env: "staging" }),
      alert("Shown", { service: "cart", env: "test" }),
    );
    expect(await pagesIn("dba")).toEqual([expect.stringContaining("Lag")]);
    expect(await pagesIn("web")).toEqual([]);
    expect(await pagesIn("ops")).toEqual([expect.stringContaining("Shown")]);
  });

  it("are taken again as a chat and the console print them", async () => {
    const { room, inForce } = await start();
    const reply = await room.ask("/maintenance ２ｈ，service=db，env=prod pod=~db_[0-9]*\\.eu 升级到１６。");
    expect(reply.text).toContain("升级到１６。");
    await room.ask(`/maintenance 1h ${/^- (.*)$/m.exec(reply.text)[1]}`);
    await room.api("/api/silences", { matchers: [(await inForce())[0]] });
    expect(await inForce()).toEqual(Array(3).fill(String.raw`service="db", env="prod", pod=~"db_[0-9]*\\.eu"`));
  });

  it("are refused with a remedy, and never taken for the reason of a silence", async () => {
    const { room, firing, inForce } = await start();
    await firing(alert("Lag"));
    expect((await room.ask("/maintenance 2h team=db,web")).text).toMatch(/Nothing was silenced.*"a\|b"/);
    expect((await room.api("/api/silences", { matchers: ["team=db|web"] })).error.message).toContain("For a pattern");
    expect((await room.ask("/silence 2h env＝staging")).text).toContain("takes no matchers");
    expect(await inForce()).toEqual([]);
  });

  it("hold up no page with a pattern that would backtrack, also after a restart", async () => {
    const { room, firing, pagesIn } = await start();
    await room.ask(String.raw`/maintenance 2h instance=~"([a-z0-9]+-?)+\.staging"`);
    await firing(alert("First", { instance: "checkout".repeat(20) }), alert("Hidden", { instance: "web-1.staging" }));
    await room.restart();
    await firing(alert("Second", { instance: "payments".repeat(20) }));
    expect(await pagesIn("ops")).toEqual([expect.stringContaining("First"), expect.stringContaining("Second")]);
  });

  it("mute nothing when an earlier release stored a pattern that RE2 refuses", async () => {
    const { room, firing, pagesIn, noticesIn, inForce } = await start();
    await room.ask("/maintenance 2h service=db");
    await firing(alert("Before", { service: "db" }));
    await room.app.runtime.db
      .update(silences)
      .set({ matchers: [{ name: "service", operator: "!~", value: "(?!db).+" }] });
    await firing(alert("After", { service: "db" }));
    expect(await pagesIn("ops")).toEqual([expect.stringContaining("After")]);
    await room.restart();
    expect((await noticesIn("ops")).join()).toMatch(/I ended S1.*no lookarounds/);
    expect((await pagesIn("ops")).at(-1)).toContain("Before");
    expect(await inForce()).toEqual([]);
    const stored = await room.app.runtime.db.select().from(alerts);
    expect(stored.map(({ silencedUntil }) => silencedUntil > room.clock.now())).toEqual([false, false]);
  });

  it("fit a service that the catalogue names by other labels, as a route's do", async () => {
    const catalogue = '[services.orders-db]\nlabels = { job = "postgres", database = "orders" }\n';
    const { room, firing, pagesIn, noticesIn } = await start({ toml: catalogue + route("dba", "service=orders-db") });
    const of = (database: string) => ({ job: "postgres", database });
    await firing(alert("Before", of("orders")));
    await room.ask('/maintenance 2h service="orders-db"');
    await firing(alert("During", of("orders")), alert("Other", of("users")));
    expect(await pagesIn("dba")).toEqual([expect.stringContaining("Before")]);
    expect(await pagesIn("ops")).toEqual([expect.stringContaining("Other")]);
    expect((await noticesIn("dba")).join()).toContain("Before · orders-db");
  });
});

describe("a window", () => {
  it("is refused when it singles out only a severity", async () => {
    const { room, inForce } = await start();
    for (const matchers of ["severity=critical", "severity=~crit.*|warning env!=dev", 'priority=P1 alertname=~".+"']) {
      expect((await room.ask(`/maintenance 7d ${matchers}`, PRIVATELY)).text).toContain("every alert of a severity");
      expect((await room.api("/api/silences", { matchers: [matchers], confirm: true })).error.code).toBe(
        "invalid_window",
      );
    }
    await room.ask('/maintenance 1h severity=warning alertname=~"A.*"');
    expect(await inForce()).toHaveLength(1);
  });

  it("shows what it would have covered lately, and is told to the chats that it affects and no others", async () => {
    const { room, firing, recovered, after, noticesIn } = await start();
    const lag = (instance: string) => alert("Lag", { team: "db", service: "orders", instance });
    await firing(alert("Ancient", { team: "web", service: "orders" }));
    await recovered(alert("Ancient", { team: "web", service: "orders" }));
    await after("8d");
    await firing(lag("a"), lag("b"), alert("Slow", { team: "web", service: "shop" }));
    await recovered(lag("a"));
    const { text } = await room.ask("/maintenance 2h service=orders upgrade", PRIVATELY);
    expect(text).toMatch(
      /would have covered 2 alerts, 1 still firing:\s+- Lag · orders ×2\s+I told the chat.*\/unsilence S1/s,
    );
    const told = async (chat: string) =>
      (await noticesIn(chat)).filter((notice) => notice.includes("Maintenance from"));
    expect(await told("dba")).toEqual([
      expect.stringMatching(/S1.*alice · upgrade.*service="orders".*\/unsilence S1/s),
    ]);
    expect([await told("web"), await told("pay"), await told("ops")]).toEqual([[], [], []]);

    const { coverage } = await room.api("/api/silences", { matchers: ["team=~pay|x", "env=prod", "evn!=dev"] });
    expect(coverage).toMatchObject({
      alerts: 0,
      veryBroad: false,
      summary: { en: expect.stringContaining("label `env`, `evn`") },
    });
    expect(await told("pay")).toHaveLength(1);
  });
});

describeInBothModes("a very broad window", (mode) => {
  it("mutes nothing until an operator confirms it in time, and then every team is told", async () => {
    const { room, firing, after, pagesIn, noticesIn, inForce } = await start({ mode });
    const { text } = await room.ask("/maintenance 7d env=prod", PRIVATELY);
    expect(text).toMatch(/Nothing is silenced yet.*whole production environment.*\/maintenance confirm S1/s);
    await firing(alert("Lag", { env: "prod", team: "db" }));
    expect([await inForce(), await noticesIn("web"), (await pagesIn("dba")).length]).toEqual([[], [], 1]);
    await after("16m");
    expect((await room.ask("/maintenance confirm S1", PRIVATELY)).text).toContain("not waiting");

    await room.ask("/maintenance 7d env=prod", PRIVATELY);
    await room.ask("/maintenance confirm S2", { user: "vera" });
    expect(await inForce()).toEqual([]);
    expect((await room.ask("／maintenance 确认 Ｓ２。", PRIVATELY)).text).toContain("I told the 4 chats");
    await firing(alert("Slow", { env: "prod", team: "web" }));
    expect(await pagesIn("web")).toEqual([]);
    for (const chat of ["dba", "web", "pay", "ops"]) expect((await noticesIn(chat)).join()).toContain('env="prod"');
    await room.ask("/unsilence S2");
    expect((await room.ask("/maintenance confirm S2")).text).toContain("not waiting");
  });
});

describe("a very broad window", () => {
  it("is known by what fired lately, and the API plans it only with confirm", async () => {
    const { room, firing, inForce } = await start();
    const breadthOf = async (matcher: string, duration = "1h") =>
      /very broad\*\*: (.*)\./.exec(
        (await room.api("/api/silences/preview", { matchers: [matcher], duration })).summary.en,
      )?.[1];
    await firing(
      ...["a", "b", "c", "d", "e"].map((service) => alert("Down", { service, rack: "7" })),
      ...["db", "web", "pay"].map((team) => alert("Hot", { team, env: "prod", room: "2", instance: "shared" })),
      ...Array.from({ length: 12 }, (_, n) => alert(n % 2 ? "Full" : "Slow", { kind: "disk", mount: String(n) })),
    );
    expect(await breadthOf("rack=7")).toBe("it covers 5 services");
    expect(await breadthOf("room=2")).toContain("several teams");
    expect(await breadthOf("kind=disk")).toContain("most alerts");
    expect(await breadthOf("job=~.+")).toContain("any value");
    expect(await breadthOf("cluster=lab", "2d")).toContain("over a day");
    for (const narrow of ["cluster=lab", "env=preprod", "instance=shared", "service=a", "team=db env=prod"])
      expect(await breadthOf(narrow)).toBeUndefined();

    const refused = await room.post("/api/silences", { matchers: ["rack=7"] }, ADMIN_TOKEN);
    expect([refused.status, (await refused.json()).error]).toMatchObject([409, { code: "needs_confirmation" }]);
    expect(await inForce()).toEqual([]);
    expect((await room.api("/api/silences", { matchers: ["rack=7"], confirm: true })).coverage.alerts).toBe(5);
    expect(await inForce()).toEqual(['rack="7"']);
  });

  it("from the agent waits for a person even after its call is approved", async () => {
    const call = { name: "silence_maintenance", args: { matchers: ["env=prod"] } };
    const { room, inForce } = await start({
      script: ({ lastUserText, toolResults }) =>
        toolResults.length === 0 && lastUserText.endsWith("quiet") ? { toolCalls: [call] } : "Done.",
    });
    await room.say("make it quiet");
    await room.say(`/approve ${idIn(await room.heard(({ kind }) => kind === "approval"))}`);
    await room.heard(({ card }) => card?.title === "Nothing is silenced yet");
    expect(await inForce()).toEqual([]);
    await room.ask("/maintenance confirm S1");
    expect(await inForce()).toEqual(['env="prod"']);
  });

  it("in the config waits for an admin, who is asked once", async () => {
    const { room, firing, pagesIn, noticesIn, inForce } = await start({ toml: TEAMS + configured("env=prod") });
    await firing(alert("Lag", { env: "prod", team: "db" }));
    await room.restart();
    expect(await noticesIn("@root")).toEqual([expect.stringMatching(/confirm = true.*\/maintenance confirm S1/s)]);
    expect(await pagesIn("dba")).toHaveLength(1);
    await room.ask("/maintenance confirm S1", { user: "root" });
    await room.restart();
    expect(await inForce()).toEqual(['env="prod"']);
  });

  it("in the config holds at once with confirm = true, and is told", async () => {
    const { firing, pagesIn, noticesIn } = await start({ toml: TEAMS + configured("env=prod", "confirm = true") });
    await firing(alert("Lag", { env: "prod", team: "db" }));
    expect(await pagesIn("dba")).toEqual([]);
    expect(await noticesIn("dba")).toEqual([expect.stringContaining("maintenance.big")]);
  });
});
