import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { createRedactor } from "../../../core/redact/redact.ts";
import { describeOutcome } from "../../../core/tools/tool.ts";
import { connectTo, startMariadb, toolsOver } from "../../../test/support/databases.ts";
import { passwordAcross } from "../../../test/support/secrets.ts";
import { describeWith, freePort, startPostgres } from "../../../test/support/servers.ts";
import { examineSource } from "../probe.ts";
import { sourceSchema } from "../registry.ts";

// InnoDB refreshes its list of transactions only after 100 ms without a reader.
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 250 });

const engines = [
  { type: "postgres", program: "postgres", start: startPostgres, sleep: "pg_sleep" },
  { type: "mysql", program: "mariadb", start: startMariadb, sleep: "sleep" },
];

const ACCOUNTS = {
  postgres: `create user reader; grant select (id) on orders to reader;
    create function sneak() returns int language sql as 'delete from orders returning 1'`,
  mysql: `create user reader@localhost; grant select (id) on orders to reader@localhost;
    create function sneak() returns int begin delete from orders; return 1; end`,
};

const WRITES = {
  postgres: [
    "with gone as (delete from orders returning id) select * from gone",
    "select * into copied from orders",
    "select nextval('tickets')",
    "select set_config('transaction_read_only', 'off', true), nextval('tickets')",
    "select set_config('transaction_read_only', null, true), nextval('tickets')",
    "select query_to_xml('select set_' || 'config(''transaction_read_only'', null, true)', true, true, '')",
    `select U&"set_confi\\0067"('transaction_read_only', null, true), nextval('tickets')`,
    "do 'begin delete from orders; end'",
  ],
  mysql: [
    "select nextval(tickets)",
    "set statement tx_read_only = 0 for delete from orders",
    "begin not atomic commit; set tx_read_only = 0; delete from orders; end",
    "select 1 into outfile 'copied'",
    "select 1 /*!50000 into @x */",
  ],
};

for (const { type, program, start, sleep } of engines) {
  describeWith([program], `tools on ${program}`, () => {
    let server: Awaited<ReturnType<typeof start>>;
    let url: string;
    let admin: Awaited<ReturnType<typeof connectTo>>;
    let call: ReturnType<typeof toolsOver>;
    beforeAll(async () => {
      server = await start();
      const first = await connectTo(server.url);
      await first.send("create database shop");
      await first.close();
      url = new URL("shop", server.url).href;
      admin = await connectTo(url);
      await admin.send(`create table orders (id int primary key, note text);
        insert into orders values (1, 'a'), (2, 'b'), (3, 'c')`);
      call = toolsOver({ shop: { type, url, service: "orders-db" } });
    }, 120_000);
    afterAll(async () => {
      await admin?.close();
      await server?.stop();
    });

    it("passes doctor, which names what an account lacks", async () => {
      const examine = (as: string) =>
        examineSource("shop", sourceSchema.parse({ type, url: as }), [], createRedactor([]).redact);
      const urlOf = (user: string) => server.url.replace(/\w+@/, `${user}@`);
      await admin.send(`create user newcomer${type === "mysql" ? "@localhost" : ""}`);
      expect(await examine(url)).toMatchObject({ result: "ok" });
      expect(await examine(urlOf("newcomer"))).toMatchObject({
        result: "failed",
        detail: expect.stringMatching(type === "mysql" ? /PROCESS privilege/ : /Grant pg_monitor/),
      });
      expect(await examine(urlOf("nobody"))).toMatchObject({
        result: "failed",
        detail: expect.stringContaining("[sources.shop]"),
      });
    });

    it.each(["db_activity", "db_locks", "db_slow_queries", "db_replication"])(
      "%s finds a quiet server healthy",
      async (tool) => {
        expect(await call(tool)).toMatchObject({
          status: "ok",
          evidence: { partial: undefined, reading: { signs: [], examined: { services: ["orders-db"] } } },
        });
      },
    );

    it("is partial when one source is down, and failed when all are", async () => {
      const both = toolsOver({
        shop: { type, url },
        gone: { type, url: `${type}://app:hunter2@127.0.0.1:${await freePort()}/x` },
      });
      const { evidence } = await both("db_locks");
      expect(evidence.partial).toMatch(/^gone could not be read: .*ECONNREFUSED/);
      expect(evidence.partial).not.toContain("hunter2");
      expect(evidence.missedSource).toBe(true);
      expect(evidence.reading.examined.services).toEqual(["shop"]);
      expect((await both("db_locks", { source: "gone" })).status).toBe("failed");
      expect((await both("db_locks", { service: "other" })).status).toBe("empty");
    });

    it("finds the root of a pile-up, whose remedy frees the rest", async () => {
      const [root, middle, last] = await Promise.all([url, url, url].map(connectTo));
      await root.send("begin; update orders set note = 'ann@example.com' where id = 1");
      await middle.send("begin; update orders set note = 'b' where id = 2");
      const freed = Promise.all([
        middle.send("update orders set note = 'ann@example.com' where id = 1; rollback"),
        last.send("update orders set note = 'b' where id = 2"),
      ]);
      const { text, reading } = await eventually(async () => {
        const { evidence } = await call("db_locks");
        expect(evidence.text).toContain("2 sessions blocked");
        return evidence;
      });
      expect(text).toMatch(
        new RegExp(`Root: session ${root.id} .*\n  session ${middle.id} .*note = \\?.*\n    session ${last.id} `),
      );
      expect(text).not.toContain("ann@");
      expect((await call("db_slow_queries")).evidence.reading.signs).toEqual([]);
      expect((await call("db_activity")).evidence.text).toContain("1 idle in transaction");
      expect(reading.signs).toMatchObject([
        { kind: "db_locks", service: "orders-db", remedy: { args: { session: root.id, action: "end" } } },
      ]);
      const { tool, args } = reading.signs[0].remedy;
      expect((await call(tool, { ...args, action: "cancel" })).status).toBe("failed");
      expect((await call(tool, args)).status).toBe("ok");
      await freed;
      await eventually(async () => expect((await call(tool, args)).reason).toContain("already ended"));
    });

    it("cancels a slow statement, but not the next one on that connection", async () => {
      const app = await connectTo(url);
      const sleeping = () => app.send(`select ${sleep}(60)`).catch(() => {});
      const proposal = (pattern) =>
        eventually(async () => {
          const { text } = (await call("db_slow_queries")).evidence;
          expect(text).toMatch(pattern);
          return { source: "shop", session: app.id, action: "cancel", fingerprint: /fingerprint (\w+)/.exec(text)[1] };
        });
      const first = sleeping();
      const stale = await proposal(/1 slow statement running.*sleep\(\?\)/);
      expect((await call("db_cancel_query", stale)).status).toBe("ok");
      await first;
      const second = sleeping();
      const fresh = await proposal(/active for/);
      expect((await call("db_cancel_query", stale)).reason).toContain("no longer doing the work");
      expect((await call("db_cancel_query", fresh)).status).toBe("ok");
      await second;
    });

    describe("questions about the data", () => {
      const urlOf = (user) => url.replace(/\w+@/, `${user}@`);
      const ask = (tool, args, questions = {}, context = {}) =>
        toolsOver({ shop: { type, url, questions: { viewer_url: url, ...questions } } })(tool, args, context);
      const answer = async (sql, questions = {}) => describeOutcome(await ask("db_query", { sql }, questions));
      const digits = `(${Array.from({ length: 10 }, (_, n) => `select ${n} as n`).join(" union all ")})`;
      const numbers = (places) => `select d0.n from ${Array.from({ length: places }, (_, n) => `${digits} d${n}`)}`;
      beforeAll(() => admin.send(`create sequence tickets; ${ACCOUNTS[type]}`));

      it("is offered only where a source opts in, and refused to someone with no role", async () => {
        expect(() => call("db_query")).toThrow("not offered");
        const actor = { id: "slack:U1", name: "guest", role: "none" };
        expect((await ask("db_query", { sql: "select 1" }, {}, { actor })).status).toBe("refused");
        expect((await ask("db_glossary", {}, { glossary: { GMV: "sum(total)" } })).evidence.text).toBe(
          "GMV: sum(total)",
        );
      });

      it("uses a wider account only for its role, and only in private", async () => {
        const note = async (role, isPrivate, accounts = { viewer_url: urlOf("reader"), operator_url: url }) => {
          const context = { actor: { id: "person:ann", name: "ann", role }, isPrivate };
          return describeOutcome(await ask("db_query", { sql: "select note from orders" }, accounts, context));
        };
        expect(await note("admin", true)).toContain("read as operator: 3 rows");
        expect(await note("operator", false)).toMatch(/as viewer \(a direct message gets more\).*denied/);
        expect(await note("viewer", true)).toMatch(/as viewer: .*denied/);
        const noViewer = { viewer_url: undefined, operator_url: url };
        expect(await note("viewer", true, noViewer)).toMatch(/^Not run: No database account/);
        expect(await note("operator", false, noViewer)).toMatch(/^Not run: .*direct message/);
      });

      it("masks a column that is named like a secret", async () => {
        expect(await answer("select 'ann' as name, 'hunter2' as password")).toMatch(/\nann \| \[redacted\]$/);
      });

      it("shows and reads only what the account may", async () => {
        const reader = { viewer_url: urlOf("reader") };
        expect((await ask("db_schema", {}, reader)).evidence.text).toMatch(/1 table\norders\(id int[^,]*\)$/);
        expect((await ask("db_schema", { table: "tickets" }, reader)).status).toBe("empty");
        expect(await answer("select id, null as id, '值?' as word from orders where id = 1;", reader)).toBe(
          "shop, read as viewer: 1 row\nid | id | word\n1 | NULL | 值?",
        );
        expect(await answer("select note from orders", reader)).toContain("denied");
        expect(await answer("select id from orders where id = 9", reader)).toMatch(/^Nothing found/);
      });

      it.each([
        "delete from orders",
        "drop table orders",
        "select 1; commit; delete from orders",
        "select sneak()",
        "select * from orders for update",
        ...WRITES[type],
      ])("rejects, even for an account that may write: %s", async (sql) => {
        const outcome = await ask("db_query", { sql }, { viewer_url: `${url}?multipleStatements=true` });
        expect(outcome).toMatchObject({ status: "failed", fault: "arguments" });
        expect(await admin.send("select id from orders")).toHaveLength(3);
      });

      it("says how many rows it left out, and stops reading a billion", async () => {
        expect(await answer(numbers(2), { max_rows: 3 })).toMatch(/: 3 rows\n[\s\S]*: 97 more rows/);
        expect(await answer(`${numbers(9)} limit 1000000000`)).toContain("At least 1000 more rows");
      });

      if (type === "mysql")
        it("shows bits as numbers, and bytes in hex", async () => {
          await admin.send("create table flags (paid bit(1), id binary(2))");
          await admin.send("insert into flags values (1, 0xff01), (0, null)");
          expect(await answer("select * from flags")).toContain("paid | id\n1 | 0xff01\n0 | NULL");
          await admin.send("drop table flags");
        });

      it("masks a secret before it shortens a value", async () => {
        expect(await answer(`select '${passwordAcross(300)}' as dsn`)).toContain("app:[redacted]@db");
      });

      it("stops reading a huge value", async () => {
        expect(await answer("select repeat('x', 8000000)")).toContain("stopped at 4 MiB");
      });

      it("stops a slow statement on the server too", async () => {
        expect(await answer(`select ${sleep}(600)`, { timeout: "500ms" })).toMatch(/^Could not check/);
        await eventually(async () => expect((await call("db_slow_queries")).evidence.text).not.toContain("active for"));
      });
    });

    if (type === "postgres") {
      it("keeps no change from an installed function that lifts read-only mode", async () => {
        await admin.send(`create function lift() returns int language plpgsql as
          'begin reset transaction_read_only; delete from orders; return 1; end'`);
        await toolsOver({ shop: { type, url, questions: { viewer_url: url } } })("db_query", { sql: "select lift()" });
        expect(await admin.send("select id from orders")).toHaveLength(3);
      });

      it("reports a slot that nobody reads", async () => {
        await admin.send("select pg_create_physical_replication_slot('standby', true)");
        expect((await call("db_replication")).evidence.text).toMatch(
          /^shop: replication link to slot standby is down, behind by/,
        );
      });

      it("rules nothing out through an account that cannot see others", async () => {
        await admin.send("create user blind");
        const { evidence } = await toolsOver({ shop: { type, url: url.replace("postgres@", "blind@") } })(
          "db_activity",
        );
        expect(evidence.partial).toContain("Grant pg_monitor");
        expect(evidence.reading.examined.services).toEqual([]);
      });
    } else {
      it("reports a stopped replica, and the costliest statements", async () => {
        await admin.send(`change master to master_host = '127.0.0.1', master_port = ${await freePort()}`);
        expect((await call("db_replication")).evidence.reading.signs).toMatchObject([
          { kind: "replication", strength: 0.8 },
        ]);
        expect((await call("db_slow_queries")).evidence.text).toMatch(/Most time in all[\s\S]*sleep/i);
      });

      it("reports connections near the limit, and at it", async () => {
        await admin.send(
          "create user watcher@localhost; grant process on *.* to watcher@localhost; set global max_connections = 10",
        );
        onTestFinished(() => admin.send("set global max_connections = 100"));
        const watch = toolsOver({ shop: { type, url: server.url.replace("root@", "watcher@") } });
        await Promise.all(Array(7).fill(url).map(connectTo));
        await eventually(async () =>
          expect((await watch("db_activity")).evidence.text).toContain("9 of 10 connections in use (90%)"),
        );
        for (const _ of [9, 10]) await eventually(() => connectTo(url));
        expect((await watch("db_activity")).evidence.reading.signs).toMatchObject([
          { kind: "db_connections", strength: 1 },
        ]);
      });
    }
  });
}
