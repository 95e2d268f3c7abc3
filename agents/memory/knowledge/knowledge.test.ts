import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { transact } from "../../../core/runtime/runtime.ts";
import { type Dutyroom, startDutyroom } from "../../../test/support/dutyroom.ts";
import { describeWith } from "../../../test/support/servers.ts";
import { cluster, tempDir } from "../../../test/support/stores.ts";
import { forgetOtherBases } from "./documents.ts";
import { sectionsOf } from "./sections.ts";
import { readSqlite } from "./sqlite.ts";

async function cited(room: Dutyroom, q: string) {
  await room.settle();
  return (await room.api(`/api/search?kind=document&q=${encodeURIComponent(q)}`)).items.map((hit) => hit.citation);
}

describe("sections", () => {
  it("follow Markdown's headings, and not a comment in a code block", async () => {
    const text =
      "---\r\ntags: jvm\r\n---\r\n# GC\r\n## `jmap` *first*\r\n```\r\n# dump\r\n```\r\n\r\nAfter\r\n===\r\nRest";
    expect(await sectionsOf(text, "markdown")).toEqual([
      { heading: "", text: "tags: jvm" },
      { heading: "GC › jmap first", text: "```\n# dump\n```" },
      { heading: "After", text: "Rest" },
    ]);
  });

  it("follow HTML's headings, and leave out scripts", async () => {
    const html = '<H1 id="a">Disk</H1><script>"<h2>x</h2>"</script><h2>\n<a href="#f">Free &amp; grow</a></h2><p>du -x';
    expect(await sectionsOf(html, "html")).toEqual([{ heading: "Disk › Free & grow", text: "du -x" }]);
  });
});

describeWith(["postgres", "redis"], "a folder of runbooks", () => {
  it("is cited by file and heading, followed as it changes, and kept by a replica without it", async () => {
    const [folder, outside] = [join(tempDir(), "books"), join(tempDir(), "outside.md")];
    const write = (file: string, content: string | Buffer) => writeFileSync(join(folder, file), content);
    mkdirSync(join(folder, "jvm"), { recursive: true });
    write("jvm/gc.md", "\uFEFF# Full GC\n## Heap dump\nRun jmap. password=hunter2hunter2\n## 重启\n先摘除流量");
    write("disk.HTML", Buffer.from("\uFEFF<h1>Disk</h1><p>Rotate the journal", "utf16le"));
    write("gbk.txt", Buffer.from("cafdbeddbfe2c1acbdd3b3d8", "hex"));
    write("long.txt", `${"filler line\n".repeat(3000)}needle`);
    writeFileSync(outside, "elsewhere");
    symlinkSync(outside, join(folder, "link.md"));
    const room = await startDutyroom({
      mode: cluster,
      toml: `[knowledge_bases.books]\npath = '${folder}'`,
      script: ({ toolResults }) =>
        toolResults[0] ?? { toolCalls: [{ name: "knowledge_read", args: { file: "books/jvm/gc.md" } }] },
    });

    expect(await cited(room, "jmap")).toEqual(["books/jvm/gc.md › Full GC › Heap dump"]);
    expect(await cited(room, "journal")).toEqual(["books/disk.HTML › Disk"]);
    expect(await cited(room, "连接池")).toEqual(["books/gbk.txt"]);
    expect(await cited(room, "needle")).toEqual(["books/long.txt"]);
    expect(await cited(room, "elsewhere")).toEqual([]);
    expect(await cited(room, "hunter2")).toEqual([]);
    expect((await room.ask("/recall 流量")).text).toContain("books/jvm/gc.md › Full GC › 重启");
    expect((await room.ask("read it")).text).toMatch(/Run jmap.*先摘除流量/s);
    const [hit] = (await room.api("/api/search?q=journal")).items;
    expect(await room.api(hit.link)).toEqual({ sections: [{ heading: "Disk", text: "Rotate the journal" }] });

    write("jvm/gc.md", "# Full GC\nRun jcmd");
    rmSync(join(folder, "disk.HTML"));
    expect(await cited(room, "jcmd")).toEqual(["books/jvm/gc.md › Full GC"]);
    expect([await cited(room, "jmap"), await cited(room, "journal")]).toEqual([[], []]);

    await transact(room.app.runtime, (tx) => forgetOtherBases(tx, []));
    expect(await cited(room, "jcmd")).toHaveLength(1);

    renameSync(folder, `${folder}-away`);
    await room.restart();
    expect(await cited(room, "jcmd")).toHaveLength(1);
    mkdirSync(folder);
    expect(await cited(room, "jcmd")).toHaveLength(1);
    expect((await room.api("/api/knowledge-bases")).items).toMatchObject([{ id: "books", documents: 3 }]);
    expect(room.logs).toContainEqual(expect.objectContaining({ base: "books", problem: "It has no documents." }));
  });
});

describeWith(["sqlite"], "an SQLite FTS table", () => {
  /** Leaves the write-ahead log unmerged, as a running program does. */
  const sqlite = (path: string, statements: string) =>
    execFileSync("sqlite3", ["-bail", path], { input: `.dbconfig no_ckpt_on_close on\n${statements}` });

  it("is searched with what is still in its write-ahead log, and is left untouched", async () => {
    const folder = tempDir();
    const path = join(folder, "kb.db");
    sqlite(
      path,
      `pragma journal_mode = wal; create virtual table docs using fts5(path unindexed, title, body);
       insert into docs values ('db/lag.md', 'Replica lag', '从库延迟时先查大事务');`,
    );
    const room = await startDutyroom({ toml: `[knowledge_bases.old]\npath = '${path}'\ntable = "docs"` });
    expect(await cited(room, "大事务")).toEqual(["old/db/lag.md › Replica lag"]);
    sqlite(path, "delete from docs; insert into docs values (null, 'Locks', 'kill the blocker');");
    await expect.poll(() => cited(room, "blocker")).toEqual(["old/docs#1 › Locks"]);
    expect(await cited(room, "大事务")).toEqual([]);
    expect(readdirSync(folder).sort()).toEqual(["kb.db", "kb.db-shm", "kb.db-wal"]);
  });

  it("may be FTS4 or keep its text in another table, and is refused with the reason when it has none", async () => {
    const path = join(tempDir(), "kb.db");
    sqlite(
      path,
      `create virtual table four using fts4("the name", body, tokenize=porter); insert into four values ('A', 'a');
       create table pages (n integer primary key, title, body); insert into pages values (7, 'B', 'b');
       create virtual table outer5 using fts5(title, body, content='pages', content_rowid='n', prefix='2,3');
       create virtual table bare using fts5(body, content='');`,
    );
    async function read(table: string, title_column?: string) {
      const found: string[] = [];
      const snapshot = await readSqlite({ path, title_column, refresh: 1 }, table);
      for await (const { file, title, content } of snapshot.documents()) found.push(`${file} ${title} ${content}`);
      return found;
    }
    expect(await read("four", "the name")).toEqual(["four#1 A a"]);
    expect(await read("outer5")).toEqual(["outer5#7 B b"]);
    await expect(read("bare")).rejects.toThrow("contentless");
    await expect(read("fuor")).rejects.toThrow("no FTS table named fuor");
    await expect(read("four", "name")).rejects.toThrow("It has the name, body");
  });
});
