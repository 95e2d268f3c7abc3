import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { stringify } from "smol-toml";
import { expect, it } from "vitest";
import { systemClock } from "../../../core/util/clock.ts";
import { runIdOf } from "../../../ops/schedules/due.ts";
import { startDingtalkEmulator } from "../../channels/dingtalk/emulator.ts";
import { startFeishuEmulator } from "../../channels/feishu/emulator.ts";
import { startSlackSocketEmulator } from "../../channels/slack/emulator.ts";
import { startBackfilled } from "../../support/backfill.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { install, usersOf } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { serve } from "../../support/program.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster } from "../../support/stores.ts";

const DISK = '{job="node",instance="db-7:9100",mountpoint="/data",fstype="ext4"}';
const series = {
  'up{job="node",instance="db-7:9100"}': () => 1,
  'up{job="node",instance="cache-3:9100"}': () => 0,
  [`node_filesystem_size_bytes${DISK}`]: () => 1e11,
  [`node_filesystem_avail_bytes${DISK}`]: () => 3e9,
};

/** Stands in for the seconds that a dead process's leases and checks take to run out. */
async function expireClaims(databaseUrl: string) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  for (const [table, column] of [
    ["leases", "expires_at"],
    ["sessions", "leased_until"],
    ["jobs", "leased_until"],
  ]) {
    await client.query(`update ${table} set ${column} = now() where ${column} > now()`);
  }
  await client.end();
}

describeWith(["postgres", "redis", "prometheus"], "two replicas", () => {
  it("make one report for DingTalk, Feishu and Slack when one is killed at the due time", async () => {
    const [prometheus, ding, feishu, slack] = await Promise.all([
      startBackfilled(new Date(Math.floor(Date.now() / 1000) * 1000), { seconds: 3600, step: 60, series }),
      ...[startDingtalkEmulator, startFeishuEmulator, startSlackSocketEmulator].map((start) => start(systemClock)),
    ]);
    const platforms = { ding, feishu, slack };
    for (const stop of [prometheus.stop, ding.server.stop, feishu.server.stop, slack.server.stop]) tidyAfterTest(stop);
    const channels = {
      ding: { ...ding.settings, default_role: "viewer", language: "zh" },
      feishu: { ...feishu.settings, default_role: "viewer", language: "zh" },
      slack: { ...slack.settings, default_role: "viewer" },
    };
    // Without the host's tools, since this machine's own disks could crowd the card.
    const agents = { sre: { tools: ["check_*", "capacity_*"] } };
    // Nothing is sent before the kill, since a send that a kill cuts short is rightly repeated.
    const killed = gate();
    const installation = await install({
      mode: cluster,
      server: 'public_url = "https://dutyroom.example.com"',
      toml: stringify({ agents, channels, sources: { metrics: { type: "prometheus", url: prometheus.url } } }),
      async script({ turns, lastUserText }) {
        await killed.opened;
        if (lastUserText.includes("Summarise")) return "Free some space.\nCHINESE_VERSION\n请清理磁盘。";
        return `Asked ${lastUserText.split("] ").at(-1)}: ${/db-7/.exec(JSON.stringify(turns))}`;
      },
    });
    const replica = () => serve(["--config", installation.writeConfig({ dataDir: tempDir() })], installation.env);
    // The first to start owns the channels.
    const [doomed, survivor] = [await replica(), await replica()];
    const { api, get } = usersOf(installation, () => survivor.url);

    const dueAt = new Date(Math.ceil(Date.now() / 1000) * 1000 + 1000);
    const deliverTo = Object.entries(platforms).map(([id, { groups }]) => `${id}:${groups[0]}`);
    const asked = { name: "morning", playbook: "health", at: dueAt.toISOString(), every: "1d", deliverTo };
    const { id } = await api("/api/schedules", asked);
    const query = new pg.Client(installation.env.DUTYROOM_DATABASE_URL);
    await query.connect();
    // On a loaded machine the time may have passed before the schedule was stored.
    await query.query("update schedules set next_run_at = $1 where last_due_at is null", [dueAt]);
    await query.end();
    await sleep(+dueAt - Date.now() + 30);
    await doomed.kill();
    await expireClaims(installation.env.DUTYROOM_DATABASE_URL);
    killed.open();

    const runs = async () => (await api("/api/schedules/morning/runs")).items;
    const runId = runIdOf(id, dueAt);
    await expect.poll(runs, { timeout: 90_000 }).toMatchObject([{ id: runId, state: "succeeded", delivery: "sent" }]);
    expect((await api("/api/reports")).items).toMatchObject([{ id: runId }]);
    for (const [name, { posts }] of Object.entries(platforms)) {
      const [said, unsaid] = name === "slack" ? ["Free some space.", "请清理"] : ["请清理磁盘。", "Free some"];
      expect(posts).toHaveLength(1);
      for (const fact of ["cache-3", "db-7", "97", said]) expect(posts[0].text).toContain(fact);
      expect(posts[0].text).not.toContain(unsaid);
      const { pathname } = new URL(posts[0].links.find((link) => link.includes("/reports/")));
      expect(await (await get(pathname)).text()).toContain("db-7");
    }

    const heardIn = (platform: typeof ding) => expect.poll(() => platform.posts.map(({ text }) => text).join());
    const by = ({ groups, users }: typeof ding) => ({ chat: groups[0], user: users[0], mention: true });
    await expect.poll(async () => (await api("/api/channels")).items.every(({ state }) => state === "ok")).toBe(true);
    await ding.say({ ...by(ding), text: "哪台", quote: ding.posts[0].ref });
    await heardIn(ding).toContain("Asked 哪台: db-7");
    await slack.say({ ...by(slack), text: "which host", thread: slack.posts[0].ref });
    await heardIn(slack).toContain("Asked which host: db-7");
  });
});
