import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { ZodError } from "zod";
import { readContents } from "../../agents/extensions/plugins/layout/contents.ts";
import { sectionsOf } from "../../agents/memory/knowledge/sections.ts";
import { findOperation } from "../../agents/tools/openapi/operations.ts";
import { htmlToText } from "../../agents/tools/web/html.ts";
import { checkBackup, FORMAT, partsOf } from "../../core/backup/format.ts";
import { lineOf, parseToml } from "../../core/config/toml.ts";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { readContent } from "../../core/files/content.ts";
import { parseSkillFile } from "../../core/files/skill-file.ts";
import { decodeDocument } from "../../core/util/decode.ts";
import { Refusal, UsageError } from "../../core/util/errors.ts";
import { parseJson } from "../../core/util/json.ts";
import { splitRows } from "../../ops/analysis/csv/cells.ts";
import { parseTable } from "../../ops/analysis/csv/table.ts";
import { formatUtc, parseTime } from "../../ops/analysis/csv/times.ts";
import { readGcLog } from "../../ops/analysis/gc/read.ts";
import { parseLine } from "../../ops/analysis/log-lines/line.ts";
import { parsePlaybook } from "../../ops/diagnosis/playbooks/load.ts";
import { anyText, forAll, mangled, mangledJson, unlessRefused } from "../support/properties.ts";

const seconds = fc.integer({ min: 946_684_800, max: 4_102_444_800 });

describe("CSV", () => {
  const samples = [
    "time,cpu\n2026-03-31 09:30:00,12.5\n2026-03-31 09:31:00,340 ms\n",
    'sep=;\n"Zeit";"Wert"\n31.03.2026 09:30;1.234,5\n',
    "ts\tv\n1774949400000\t1e3\n1774949460000\t7%\n",
  ];

  it("is refused, or has times that can be printed and no infinite value", () =>
    forAll(mangled(...samples), async (text) => {
      for (const { times, values } of (await unlessRefused(() => parseTable(text), UsageError))?.columns ?? []) {
        expect(times.map(formatUtc)).toHaveLength(values.length);
        expect(values.map(Math.abs)).not.toContain(Number.POSITIVE_INFINITY);
      }
    }));

  it("reads back any series", () =>
    forAll(
      fc.array(fc.tuple(seconds, fc.double({ noNaN: true, noDefaultInfinity: true })), { minLength: 1 }),
      (points) => {
        const rows = points.toSorted(([a], [b]) => a - b).map(([time, value]) => [time, value + 0]);
        const [{ times, values }] = parseTable(
          `time,v\n${rows.map(([time, value]) => `${formatUtc(time)},${value}\n`).join("")}`,
        ).columns;
        expect(times.map((time, at) => [time, values[at]])).toEqual(rows);
      },
    ));

  it("reads back any cell in quotes", () =>
    forAll(anyText, (cell) => {
      const { rows } = splitRows(`sep=,\nx,"${cell.replaceAll('"', '""')}",y\n`);
      expect(rows.map(({ cells }) => cells)).toEqual([["x", cell.normalize("NFKC").trim(), "y"]]);
    }));

  it("reads a time as a number, or not at all", () =>
    forAll(mangled("31 Mar 2026 9:30 pm", "20260331T09:30:00.5+08:00", "1,774,949,400"), (text) =>
      expect(parseTime(text, true) ?? 0).toSatisfy(Number.isFinite),
    ));
});

describe("a log line", () => {
  const now = { nowMs: Date.parse("2026-03-31") };
  const record = { time: 1_774_949_400, level: 50, msg: "refused", service: { name: "api" }, err: { message: "x" } };
  const texts = mangled("2026-03-31T09:30:00.123+08:00 ERROR no", "Mar 31 09:30:00 db sshd", "E0331 09:30:00.1 1 a.go");

  it("always has a message, and a real time or none", () =>
    forAll(fc.oneof(texts, mangledJson(record)), (line) => {
      const { message, stamp } = parseLine(line, now);
      expect([typeof message, new Date(stamp?.timeMs ?? 0).getTime()]).toEqual([
        "string",
        expect.toSatisfy(Number.isFinite),
      ]);
    }));

  it("has the time that was written", () =>
    forAll(seconds, (time) =>
      expect(parseLine(`${new Date(time * 1000).toISOString()} up`, now)).toMatchObject({
        stamp: { timeMs: time * 1000 },
        message: "up",
      }),
    ));
});

it("reads only real numbers from a damaged GC log", () => {
  const unified = ["g1", "parallel", "shenandoah", "z"].map((collector) => {
    const log = gunzipSync(readFileSync(fromPackageRoot(`ops/analysis/gc/fixtures/leak-${collector}.log.gz`)));
    return log
      .toString()
      .split("\n")
      .filter((line) => /Pause|->/.test(line))
      .slice(0, 4)
      .join("\n");
  });
  const legacy =
    "2026-03-31T09:30:00.123+0800: 1.5: [Full GC (Ergonomics) [PSYoungGen: 512K->0K(1024K)] [ParOldGen: 900K->800K(2048K)] 1412K->800K(3072K), 0.0123 secs]";
  return forAll(mangled(...unified, legacy), async (text) => {
    const numbers = (await readGcLog(text.split("\n"))).events
      .flatMap(Object.values)
      .filter((value) => typeof value === "number");
    expect(numbers.filter((number) => !Number.isFinite(number))).toEqual([]);
  });
});

describe("a skill", () => {
  it("is refused, or is the one that its folder names", () =>
    forAll(mangled("---\nname: disk\ndescription: &d Full disks\nmetadata: { a: [*d] }\n---\nLook."), async (text) =>
      expect((await unlessRefused(() => parseSkillFile(text, "disk"), UsageError))?.head.name ?? "disk").toBe("disk"),
    ));

  it("reads back any body", () =>
    forAll(anyText, (body) => {
      const head = { name: "disk", description: "When: a disk is #full" };
      expect(parseSkillFile(`---\n${stringify(head)}---\n${body}`, "disk")).toEqual({ head, body: body.trim() });
    }));
});

it("refuses a plugin with a damaged file, or reads it into what can be stored", () => {
  const hook = { matcher: "Bash|Read", hooks: [{ type: "command", command: "check", timeout: 5 }] };
  const file = fc.oneof(
    ...Object.entries({
      ".claude-plugin/plugin.json": mangledJson({
        name: "db",
        version: "1",
        commands: ["./commands"],
        hooks: { Stop: [hook] },
      }),
      "hooks/hooks.json": mangledJson({ hooks: { PreToolUse: [hook] } }),
      ".mcp.json": mangledJson({
        mcpServers: {
          a: { command: "a", args: ["-v"], env: { A: "1" } },
          b: { type: "http", url: "https://example.com" },
        },
      }),
      "commands/look.md": mangled("---\ndescription: Look\nargument-hint: [a] [b]\n---\nLook at $1"),
      "agents/dba.md": mangled("---\nname: dba\ndescription: Knows\ntools: Read, Grep\n---\nBe brief"),
      "skills/disk/SKILL.md": mangled("---\nname: disk\ndescription: Full disks\n---\nLook"),
    }).map(([path, text]) => fc.tuple(fc.constant(path), text)),
  );
  return forAll(file, async ([path, text]) => {
    const files = new Map([[path, { content: Buffer.from(text), executable: false }]]);
    const contents = await unlessRefused(() => readContents({ files, ignored: [] }, "db"), Refusal);
    if (contents) expect(JSON.parse(JSON.stringify(contents)).name).toMatch(/^[a-z\d-]+$/);
  });
});

it("refuses an operation of a damaged OpenAPI document, or reads one with no reference left", () => {
  const deploy = { type: "object", required: ["id"], properties: { id: { type: "string", pattern: "^a" } } };
  const post = {
    parameters: [{ $ref: "#/components/id" }, { name: "tags", in: "query", schema: { type: "array" } }],
    requestBody: { content: { "application/json": { schema: { allOf: [{ $ref: "#/components/deploy" }] } } } },
  };
  const document = { paths: { "/deploys/{id}": { post } }, components: { deploy, id: { name: "id", in: "path" } } };
  const read = (text: string) => findOperation(parseJson(text) ?? {}, "POST /deploys/{id}", []);
  expect(read(JSON.stringify(document)).parameters).toHaveLength(3);
  return forAll(fc.oneof(mangledJson(document), mangled(JSON.stringify(document))), async (text) => {
    const { parameters = [] } = (await unlessRefused(() => read(text), Error, ZodError)) ?? {};
    expect(new Set(parameters.map(({ argument }) => argument)).size).toBe(parameters.length);
    expect(JSON.stringify(parameters)).not.toContain('"$ref":');
  });
});

it("refuses a damaged playbook or config file by name", () => {
  const playbook = readFileSync(fromPackageRoot("playbooks/disk.toml"), "utf8");
  return forAll(mangled(playbook), async (text) => {
    await unlessRefused(() => parseToml(decodeDocument(Buffer.from(text), "a.toml"), "a.toml"), UsageError);
    await unlessRefused(() => parsePlaybook("disk", text), UsageError);
    expect(lineOf(text, ["checks", 1, "tool"]) ?? 1).toBeLessThanOrEqual(text.split("\n").length);
  });
});

describe("a document", () => {
  it("has sections that the database can hold", () => {
    const text = mangled(
      "# Disk\n\n## Fix\n```\ndf\n```",
      "<h1>Disk</h1><p>a &amp; &#x1F525; &#0; <a href='b'>c</a><!-- d --></p>",
    );
    return forAll(fc.tuple(text, fc.constantFrom("markdown", "html")), async ([content, format]) =>
      expect(JSON.stringify(await sectionsOf(content, format))).not.toMatch(/\\u0000|\\ud[89a-f]/),
    );
  });

  it("gives back the text that was escaped for HTML", () =>
    forAll(fc.stringMatching(/^[a-z<>&;#"]+$/), (text) =>
      expect(htmlToText({ html: `<p>${text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</p>` })).toBe(
        text,
      ),
    ));

  it("reads back any attached text, in UTF-8 or UTF-16", () =>
    forAll(
      fc.tuple(fc.string({ unit: "grapheme-composite" }), fc.constantFrom("utf8", "utf16le")),
      ([text, encoding]) => expect(readContent(Buffer.from(`\ufeff${text}`, encoding))).toEqual({ text }),
    ));
});

describe("a backup", () => {
  const header = { ...FORMAT, release: "1", createdAt: "2026-03-31T09:30:00Z", migrations: 1, audit: { keyId: null } };
  const textOf = (rows: string[][]) =>
    [header, { table: "t", columns: ["c"] }, ...rows, { sequences: {}, rows: rows.length }]
      .map((line) => `${JSON.stringify(line)}\n`)
      .join("");
  const fileOf = (bytes: Buffer) => ({
    read: async (buffer, _offset, _length, position) => ({ buffer, bytesRead: bytes.subarray(position).copy(buffer) }),
  });

  it("reads back any rows", () =>
    forAll(fc.array(fc.tuple(anyText)), async (rows) => {
      const read = [];
      for await (const part of partsOf(fileOf(gzipSync(textOf(rows)))))
        if (typeof part === "string") read.push(JSON.parse(part));
      expect(read).toEqual(rows);
    }));

  it("is refused, or has all its rows, when it is edited or cut short", () =>
    forAll(
      fc.tuple(mangled(textOf([["a"], ["b"]])), fc.constantFrom(undefined, undefined, -1, 40)),
      async ([text, end]) => {
        const summary = await unlessRefused(() => checkBackup(fileOf(gzipSync(text).subarray(0, end))), UsageError);
        if (summary) expect([summary.rows, end]).toEqual([2, undefined]);
      },
    ));
});
