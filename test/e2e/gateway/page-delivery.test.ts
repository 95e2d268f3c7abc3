import { randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { post } from "../../../core/outbox/post.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { HOUR_MS, later } from "../../../core/util/clock.ts";
import {
  ALERT_SECRET,
  alert,
  alertmanagerBody,
  fire,
  mentioned,
  policiesToml,
  startWatch,
  timelineOf,
} from "../../support/alerts.ts";
import { describeInBothModes } from "../../support/stores.ts";

/** A chat `ops` that answers with `status` until `mend`. `arrived` is what it took. */
async function startOutage(status, plan = {}) {
  const watch = await startWatch({ toml: "[incidents]\nstorm_threshold = 100", ...plan });
  const { room } = watch;
  const arrived = [];
  let isDown = true;
  room.receiver.respond = (body) => {
    if (body.chat !== "ops") return 200;
    if (isDown) return status;
    arrived.push(body);
    return 200;
  };
  const handled = () =>
    expect.poll(async () => (await room.api("/api/alert-deliveries?state=pending")).items).toEqual([]);
  /** Lets time pass, and waits for one more try to fail. */
  async function failFor(duration) {
    await handled();
    const tries = room.seenIn("ops").length;
    room.clock.advance(duration);
    await expect.poll(() => room.clock.advance("10s") ?? room.seenIn("ops").length).toBeGreaterThan(tries);
    await room.app.runtime.background.runAll();
  }
  async function mend(messages) {
    await handled();
    isDown = false;
    await expect.poll(() => room.clock.advance("10s") ?? arrived.length).toBeGreaterThanOrEqual(messages);
    await room.settle();
    return arrived;
  }
  return { ...watch, failFor, mend };
}

const ended = (one) => ({ ...one, status: "resolved" });

describeInBothModes("after a chat's outage", (mode) => {
  it.each(["20m", "7h"])("of %s the live page comes first, and twenty that ended are one digest", async (length) => {
    const { room, failFor, mend } = await startOutage(503, { mode });
    for (let n = 0; n < 20; n++) {
      await fire(room, alert(`Blip${n}`));
      await fire(room, ended(alert(`Blip${n}`)));
      if (n === 9) await failFor("2m");
    }
    await fire(room, alert("StillDown"));
    await failFor("2m");
    await failFor(length);
    expect(await timelineOf(room, 21)).toContainEqual(
      expect.stringMatching(/^undelivered: hook:ops, still trying.*503/),
    );
    expect((await timelineOf(room, 21)).filter((entry) => entry.startsWith("paged"))).toEqual([]);

    const [page, digest, ...more] = await mend(2);
    expect(page).toMatchObject({ kind: "alert", card: { title: expect.stringContaining("#21 StillDown") } });
    expect(digest).toMatchObject({ kind: "recovery", card: { severity: "ok" } });
    expect(digest.text).toMatch(/20 incidents ended.*#1 Blip0.*recovered after.*#2 Blip1.*#20 Blip19/s);
    expect(more).toEqual([]);
    expect(await (await room.get("/metrics")).text()).not.toMatch(/deliveries_total.*"failed"\} [1-9]/);
    expect(await timelineOf(room, 21)).toContain("paged: hook:ops");
    expect(await timelineOf(room, 20)).toContainEqual(expect.stringMatching(/^undelivered: hook:ops.*digest/));
    expect(room.seenIn("@root").map(({ text }) => text)).toEqual([expect.stringMatching(/StillDown.*keep trying/s)]);
  });
});

describe("a page", () => {
  it("that the platform refuses is tried again until somebody answers", async () => {
    const { room, failFor, mend } = await startOutage(403);
    await fire(room, alert("Down"));
    await failFor("3m");
    await failFor("7h");
    expect(await mend(1)).toMatchObject([{ kind: "alert" }]);
    expect(room.seenIn("@root")).toHaveLength(1);
  });

  it.each([400, 404])("that was refused with %d is let go once the incident is taken", async (status) => {
    const { room, failFor, after } = await startOutage(status);
    await fire(room, alert("Down"));
    await room.heard(({ chat }) => chat === "@root");
    await failFor("3m");
    await room.settle();
    await room.ask("/ack 1", { chat: "elsewhere" });
    await after("10m");
    const tries = room.seenIn("ops").length;
    await after("10m");
    expect(room.seenIn("ops")).toHaveLength(tries);
  });

  it("for an incident that came back is not called ended", async () => {
    const { room, failFor, mend } = await startOutage(503);
    for (const name of ["Back", "Gone"]) await fire(room, alert(name));
    await fire(room, ended(alert("Back")), ended(alert("Gone")));
    await failFor("2m");
    await failFor("1m");
    await fire(room, alert("Back"));
    const [page, digest, ...more] = (await mend(2)).map(({ text }) => text);
    expect([page, more]).toEqual([expect.stringMatching(/#1 Back.*firing again/s), []]);
    expect([/1 incident ended.*#2 Gone/s.test(digest), digest.includes("Back")]).toEqual([true, false]);
  });

  it("of a critical incident goes ahead of milder ones that waited longer", async () => {
    const { room, failFor, mend } = await startOutage(503);
    for (const severity of ["info", "warning"]) await fire(room, alert(severity, { severity }));
    await failFor("1s");
    await fire(room, alert("critical"));
    await room.heard(({ text }) => text.includes("#3"));
    expect((await mend(3)).map(({ card }) => card.severity)).toEqual(["critical", "info", "warning"]);
  });

  it("goes out once, and the next after it, while its receipt cannot be stored", async () => {
    const { room, failFor, mend } = await startOutage(503);
    for (const name of ["One", "Two", "Three"]) await fire(room, alert(name));
    await failFor("1s");
    const { db } = room.app.runtime;
    await db.execute("create function fail() returns trigger language plpgsql as $$ begin raise disk_full; end $$");
    await db.execute(
      "create trigger fail before update on outbox for each row when (new.state = 'sent') execute function fail()",
    );
    const arriving = mend(3);
    await expect
      .poll(() => room.logs.filter(({ msg }) => `${msg}`.includes("store a receipt")).length)
      .toBeGreaterThan(2);
    expect(room.seenIn("ops").at(-1).text).toContain("Three");
    await db.execute("drop trigger fail on outbox");
    expect((await arriving).map(({ card }) => card.title.slice(0, 2))).toEqual(["#1", "#2", "#3"]);
  });

  it("is followed by a person's word that it is over, however long the outage", async () => {
    const { room, firing, news } = await startWatch();
    await firing(alert("Down"));
    room.receiver.respond = ({ chat }) => (chat === "ops" ? 503 : 200);
    await room.ask("/resolve 1", { chat: "elsewhere" });
    for (const pause of ["1m", "7h", "1m"]) {
      news();
      await expect.poll(() => room.clock.advance(pause) ?? news().length).toBeGreaterThan(0);
    }
    room.receiver.respond = () => 200;
    await expect.poll(() => room.clock.advance("1m") ?? news()).toEqual([expect.stringContaining("resolved #1")]);
  });

  it("of whatever kind is replaced by one digest once it is marked as ended", async () => {
    const { room } = await startWatch();
    await transact(room.app.runtime, async (tx) => {
      const [sessionId, to] = [randomUUID(), [{ channel: "hook", chat: "ops", replyTo: "m1" }]];
      tx.now = later(tx.now, -HOUR_MS);
      await post(tx, { to, kind: "alert", say: "Down", sessionId, endings: { [sessionId]: "#1 Down" } });
    });
    await room.settle();
    expect(room.seenIn("ops").map(({ text }) => text)).toEqual([expect.stringMatching(/1 incident ended.*#1 Down/s)]);
  });

  it("that the receiver chokes on does not hold up the chat's talk for good", async () => {
    const { room } = await startWatch();
    room.receiver.respond = ({ kind }) => (kind === "alert" ? 500 : 200);
    await fire(room, alert("Choker"));
    await expect.poll(() => room.seenIn("ops").length).toBeGreaterThan(1);
    room.clock.advance("2m");
    expect((await room.ask("/whoami")).text).toContain("alice");
  });

  it("and its escalation go on when the clock is set back", async () => {
    const plan = { sourceKeys: 'escalation = "bob"', toml: policiesToml("bob") };
    const { room, failFor, mend, after } = await startOutage(503, plan);
    await fire(room, alert("Down"));
    await failFor("1s");
    room.clock.jump("-30d");
    expect((await mend(1))[0].card.title).toContain("#1 Down");
    await after("6m");
    expect(room.seenIn("@bob").map(({ kind }) => kind)).toContain("alert");
  });
});

describeInBothModes("an accepted alert", (mode) => {
  const breakIntake = async (room, condition) => {
    for (const statement of [
      `create function fail() returns trigger language plpgsql as $$
         begin if new.title like 'Unlucky%' then raise ${condition}; end if; return new; end $$`,
      "create trigger fail before insert on incidents for each row execute function fail()",
    ])
      await room.app.runtime.db.execute(statement);
    return () => room.app.runtime.db.execute("drop trigger fail on incidents");
  };

  it.each(["query_canceled", "lock_not_available", "serialization_failure"])(
    "outlasts a %s, holds up no other, and admins hear",
    async (condition) => {
      const { room, after, cards } = await startWatch({ mode });
      const mend = await breakIntake(room, condition);
      await fire(room, alert("Unlucky"));
      await fire(room, alert("UnluckyButOver"));
      await fire(room, ended(alert("UnluckyButOver")));
      await fire(room, alert("Other"));
      await room.heard(({ text }) => text.includes("Other"));
      expect((await room.heard(({ chat }) => chat === "@root")).text).toMatch(
        /Nobody has been paged yet.*keep trying/s,
      );
      await mend();
      await after("1m");
      expect(cards()).toEqual([expect.stringContaining("Other"), expect.stringMatching(/Unlucky\b/)]);
    },
  );

  it("that fails for good is told at once, and can be replayed", async () => {
    const { room, firing, cards } = await startWatch({ mode });
    await room.post("/alerts/am", "nonsense", ALERT_SECRET);
    await room.heard(({ chat }) => chat === "@root");
    const mend = await breakIntake(room, "check_violation");
    await firing(alert("Unlucky"));
    const { text } = await room.heard(({ text }) => text.includes("Nobody was paged"));
    const path = /POST (\S+replay)/.exec(text)[1];
    await mend();
    expect((await room.post(path, {}, "admin-token-for-tests")).status).toBe(204);
    await room.settle();
    expect(cards()).toEqual([expect.stringContaining("Unlucky")]);
    expect((await room.post(path, {}, "admin-token-for-tests")).status).toBe(404);
  });
});

describeInBothModes("an open incident follows the config", (mode) => {
  const plan = { mode, sourceKeys: 'escalation = "night"', toml: '[escalations.night]\nnotify = ["person:bob"]' };
  const renamed = (from, to) => (toml) => toml.replaceAll(from, to);

  it("when its policy is renamed, and says when it has none left", async () => {
    const { room, firing, after } = await startWatch(plan);
    await firing(alert("Down"));
    await after("1s");
    await room.restart(renamed("night", "nights"));
    await after("1s");
    const pagesBefore = room.seenIn("@bob").length;
    await after("5m");
    expect(room.seenIn("@bob").slice(pagesBefore)).toMatchObject([{ kind: "alert" }]);
    expect(await timelineOf(room)).toContain("rerouted: now escalates by nights");
    await room.restart(renamed('escalation = "nights"', ""));
    await after("1s");
    for (const chat of ["ops", "@root"]) expect(room.seenIn(chat).at(-1).text).toMatch(/#1.*no longer escalates/);
  });

  it("when its channel is replaced with the page still queued, along with its source and policy", async () => {
    const { room, failFor, after } = await startOutage(503, plan);
    await fire(room, alert("Down"));
    await failFor("1s");
    const edits = [
      renamed("channels.hook", "channels.chat"),
      renamed('"hook:ops', '"hook:war'),
      renamed('"hook:', '"chat:'),
    ];
    edits.push(renamed("night", "nights"), renamed("alert_sources.am", "alert_sources.prom"));
    await room.restart((toml) => edits.reduce((edited, edit) => edit(edited), toml));
    await after("1s");
    await after("1s");
    expect(room.seenIn("war")[0]).toMatchObject({ kind: "alert", card: { title: expect.stringContaining("#1 Down") } });
    expect(mentioned(room, "war")).toEqual(["bob"]);
    expect(room.seenIn("@root").at(-1).text).toMatch(/hook.*no longer in the config/);
  });

  it("when its source is renamed: the recovery ends it, and its silence holds meanwhile", async () => {
    const other = `[alert_sources.other]\ntype = "generic"\nsecret = "${ALERT_SECRET}"`;
    const { room, firing, after, cards } = await startWatch({ mode, toml: other });
    await firing(alert("Down"), alert("Quiet"));
    await room.ask("/silence 2 2h");
    await room.restart(renamed("alert_sources.am", "alert_sources.prom"));
    await room.post("/alerts/prom", alertmanagerBody(ended(alert("Down")), alert("Quiet")), ALERT_SECRET);
    await after("1m");
    expect([cards().length, cards("recovery")]).toEqual([2, [expect.stringContaining("#1 Down")]]);
    await room.ask("/unsilence 2");
    await room.settle();
    expect(cards().slice(2)).toEqual([expect.stringContaining("#2 Quiet")]);
  });

  it("when its source is renamed with its firing still unhandled, which comes before its recovery", async () => {
    const { room, cards } = await startWatch({ mode });
    await room.app.runtime.background.finish("alerts");
    await fire(room, alert("Down"));
    await room.restart(renamed("alert_sources.am", "alert_sources.prom"));
    await room.post("/alerts/prom", alertmanagerBody(ended(alert("Down"))), ALERT_SECRET);
    await room.settle();
    expect([cards().length, cards("recovery")]).toEqual([1, [expect.stringContaining("#1 Down")]]);
  });

  it("when a dead chat is replaced, which is then owed nothing", async () => {
    const { room, after } = await startOutage(404, { mode });
    await fire(room, alert("Down"));
    await room.heard(({ chat }) => chat === "@root");
    await room.restart(renamed("hook:ops", "hook:war"));
    await after("1s");
    await room.ask("/ack", { chat: "war" });
    await after("5h");
    const pagesIn = (chat) => room.seenIn(chat).filter(({ kind }) => kind === "alert").length;
    expect([pagesIn("ops"), pagesIn("war"), await room.api("/readyz")]).toEqual([1, 2, { status: "ready" }]);
  });

  it("and keeps the policy of its critical alert while only a warning fires", async () => {
    const toml = `${policiesToml("bob")}[alert_routes.worst]\nseverity = ["critical"]\nescalation = "bob"`;
    const { room, firing, recovered, after } = await startWatch({ mode, toml });
    await firing(alert("Disk"), alert("Disk", { severity: "warning" }));
    await recovered(alert("Disk"));
    await room.restart((edited) => `${edited}\n[people.carol]`);
    await after("1s");
    const pagesBefore = room.seenIn("@bob").length;
    await after("5m");
    expect([room.seenIn("@bob").length - pagesBefore, room.seenIn("@root")]).toEqual([1, []]);
  });

  it("when a route now drops its alerts", async () => {
    const { room, firing, after, news } = await startWatch(plan);
    await firing(alert("Noise"));
    await room.restart((toml) => `${toml}\n[alert_routes.noise]\nmatchers = ["alertname=Noise"]\ndrop = true`);
    await after("1s");
    expect(news().at(-1)).toContain("#1 is closed");
    expect(await room.api("/api/incidents/1")).toMatchObject({ status: "resolved", resolvedBy: "config" });
  });
});

describe("the timeline", () => {
  it("keeps the first firing of a reopened incident, and tells a silence from its end", async () => {
    const { room, firing, recovered, after } = await startWatch();
    await firing(alert("Down"));
    await after("5m");
    await recovered(alert("Down"));
    await after("5m");
    await firing(alert("Down"));
    await room.ask("/silence 1h");
    await room.ask("/unsilence");
    await room.ask("/maintenance 1h alertname=Down");
    await room.ask("/unsilence S2");
    await room.settle();
    const silence = "silenced silence_ended unsilenced paged";
    const kinds = (await timelineOf(room)).map((entry) => entry.split(":")[0]);
    expect(kinds.slice(0, 6).join(" ")).toBe("fired opened paged recovered reopened paged");
    expect(kinds.slice(6).sort()).toEqual(`${silence} ${silence}`.split(" ").sort());
  });

  it("does not claim a mention that never arrived, or a page with no chat to tell", async () => {
    const plan = { sourceKeys: 'escalation = "bob"', toml: policiesToml("bob") };
    const { room, failFor } = await startOutage(503, plan);
    await fire(room, alert("Down"));
    await failFor("1m");
    await expect
      .poll(
        async () =>
          room.clock.advance("5s") ?? (await timelineOf(room)).filter((entry) => entry.startsWith("escalated")),
      )
      .toEqual(["escalated: mentioned bob (not delivered)", "escalated: messaged bob on hook"]);

    const alone = await startWatch({ toml: '[people.root]\nrole = "viewer"' });
    await alone.room.restart((toml) => toml.replace('["hook:ops"]', "[]"));
    await alone.firing(alert("Down"));
    expect((await timelineOf(alone.room)).at(-1)).toContain("undelivered: it has no chat to tell");
  });
});
