import { sql } from "drizzle-orm";
import { pino } from "pino";
import { expect, it } from "vitest";
import { openStore } from "../../../core/db/open.ts";
import { files } from "../../../core/files/tables.ts";
import { UsageError } from "../../../core/util/errors.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { connectTo, toolsOver } from "../../support/databases.ts";
import { install, startDutyroom, testClock } from "../../support/dutyroom.ts";
import { startPgBouncer } from "../../support/postgres.ts";
import { runProgram } from "../../support/program.ts";
import { echo } from "../../support/scripts.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster, freshDatabaseUrl, type Mode } from "../../support/stores.ts";

const ODD_DEFAULTS = [
  ...["datestyle = 'SQL, DMY'", "timezone = 'Asia/Kolkata'", "intervalstyle = sql_standard", "bytea_output = escape"],
  ...["client_encoding = LATIN1", "default_transaction_isolation = serializable", "extra_float_digits = -10"],
];

async function withOddDefaults(url: string, scope = "database") {
  const { send } = await connectTo(url);
  for (const setting of ODD_DEFAULTS) await send(`alter ${scope} ${new URL(url).pathname.slice(1)} set ${setting}`);
  return url;
}

async function pooled(url: string, ...settings: string[]) {
  const pooler = await startPgBouncer(url, ...settings);
  tidyAfterTest(pooler.stop);
  return pooler.url;
}

const clusterAt = (reach: (url: string) => Promise<string>): Mode => ({
  name: "cluster",
  async prepare() {
    const store = await cluster.prepare();
    store.env.DUTYROOM_DATABASE_URL = await reach(store.env.DUTYROOM_DATABASE_URL);
    return store;
  },
});

const open = (databaseUrl: string) => openStore({ dataDir: "unused", databaseUrl, log: pino({ enabled: false }) });

describeWith(["postgres", "redis", "pgbouncer"], "Postgres as somebody else has set it up", () => {
  it.each([
    ["a database with odd defaults", withOddDefaults],
    ["a role with odd defaults", (url: string) => withOddDefaults(url, "role postgres in database")],
    ["PgBouncer in session mode", async (url: string) => pooled(await withOddDefaults(url), "pool_mode = session")],
  ])("keeps 5 January, and answers and pages once, on %s", async (_setup, reach) => {
    const behindMs = Date.now() - Date.parse("2026-01-05T10:00:00Z");
    const room = await startDutyroom({
      mode: clusterAt(reach),
      clock: { ...testClock(), now: () => new Date(Date.now() - behindMs) },
      script: echo,
      toml: alertSourceToml(["hook:alerts"], "investigate = false"),
    });
    const questions = Array.from({ length: 20 }, (_, n) => `支付网关 🔥 ${n}`);
    const answers = await Promise.all(questions.map((text, n) => room.ask(text, { chat: `chat-${n % 4}` })));
    await fire(room, alert("DiskFull"));
    await room.settle();
    expect(answers.map(({ text }) => text)).toEqual(questions);
    expect(room.seenIn("alerts")).toHaveLength(1);
    expect((await room.api("/api/incidents/1")).openedAt).toMatch(/^2026-01-05T10:/);

    const { db } = room.app.runtime;
    const file = { name: "bytes", content: Buffer.from([0, 92, 255]), createdAt: new Date("2026-01-13T23:30:00Z") };
    expect(await db.insert(files).values(file).returning()).toMatchObject([file]);
    const shown = await db.execute(sql`select current_setting('transaction_isolation') as isolation,
      interval '1 day 2 hours'::text as span, 0.1::float8 + 0.2 as sum, '2026-01-05 23:00Z'::timestamptz::date::text as day`);
    expect(shown.rows).toEqual([
      { isolation: "read committed", span: "1 day 02:00:00", sum: 0.1 + 0.2, day: "2026-01-05" },
    ]);
    expect(room.logs.filter(({ level }) => level === "error")).toEqual([]);
  });

  it.each([
    ["an idle pool", 0, ["pool_mode = transaction"]],
    ["a pool of one", 0, ["pool_mode = transaction", "default_pool_size = 1"]],
    ["a warm pool", 8, ["pool_mode = transaction"]],
    ["a pool that rotates", 4, ["pool_mode = transaction", "server_round_robin = 1"]],
    ["statement mode", 0, ["pool_mode = statement"]],
  ])("refuses PgBouncer that shares its connections: %s", async (_pool, backends, settings) => {
    const url = await pooled(await freshDatabaseUrl(), ...settings);
    const others = await Promise.all(Array.from({ length: backends }, () => connectTo(url)));
    for (const statement of ["begin", "commit"]) await Promise.all(others.map(({ send }) => send(statement)));
    const refusal = await open(url).catch((error) => error);
    expect(refusal).toBeInstanceOf(UsageError);
    expect(refusal.message).toContain("set pool_mode=session");
  });

  it("does not start behind PgBouncer in transaction mode, and doctor gives the remedy too", async () => {
    const { writeConfig, env } = await install({ mode: clusterAt((url) => pooled(url, "pool_mode = transaction")) });
    const run = (command: string) => runProgram([command, "--config", writeConfig()], env);
    const [serve, doctor] = await Promise.all([run("serve"), run("doctor")]);
    expect(serve).toMatchObject({ code: 2, stderr: expect.stringContaining("set pool_mode=session") });
    expect(doctor).toMatchObject({ code: 1, stdout: expect.stringContaining("set pool_mode=session") });
  });

  it("shows a source's dates unmistakably, and leaves no setting on a pooled connection", async () => {
    const url = await pooled(await withOddDefaults(await freshDatabaseUrl()), "pool_mode = transaction");
    const call = toolsOver({ shop: { type: "postgres", url, questions: { viewer_url: url } } });
    expect(JSON.stringify(await call("db_query", { sql: "select date '05/01/2026' as day" }))).toContain("2026-01-05");
    expect((await call("db_activity")).status).not.toBe("failed");
    const application = await connectTo(url);
    expect(await application.send("show statement_timeout")).toEqual([{ statement_timeout: "0" }]);
  });
});
