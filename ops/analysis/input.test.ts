import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { afterAll, expect, it } from "vitest";
import { readLines, readText } from "./input.ts";

const folder = mkdtempSync(join(tmpdir(), "dutyroom-input-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(bytes) {
  writeFileSync(join(folder, "input"), bytes);
  return join(folder, "input");
}

async function linesOf(bytes) {
  const lines = [];
  for await (const line of readLines(saved(bytes))) lines.push(line);
  return lines;
}

const TEXT = "a 中文\n\nb\n";

it.each([
  ["UTF-8", TEXT],
  ["a BOM and CRLF", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`],
  ["CR alone", TEXT.replaceAll("\n", "\r")],
  ["UTF-16", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
  ["big-endian UTF-16 with no BOM", Buffer.from(TEXT, "utf16le").swap16()],
  ["GBK", Buffer.from("a \xd6\xd0\xce\xc4\n\nb\n", "latin1")],
  ["gzip under any name", gzipSync(TEXT)],
])("reads %s", async (_, bytes) => {
  expect(await linesOf(bytes)).toEqual(["a 中文", "", "b"]);
  expect(await readText(saved(bytes))).toBe(TEXT);
});

it("keeps lines and characters whole across reads, and a last line with no ending", async () => {
  const lines = Array.from({ length: 30_000 }, (_, n) => `值班 ${n}`);
  expect(await linesOf(lines.join("\r\n"))).toEqual(lines);
});

it("says why a file cannot be read", async () => {
  await expect(readText(join(folder, "missing"))).rejects.toThrow("no such file");
  await expect(readText(folder)).rejects.toThrow("it is a folder");
  await expect(linesOf(gzipSync(TEXT).subarray(0, 18))).rejects.toThrow("cut off");
  await expect(linesOf("PK\u0003\u0004")).rejects.toThrow("zip archive");
});

it.each(["gbk", "utf-16le", "utf-16be"])("reads a long log in %s whose Chinese comes late", async (encoding) => {
  const lines = Array.from({ length: 30_000 }, (_, n) => (n < 20_000 ? `served ${n}` : `上传失败 ${n}`));
  expect(await linesOf(iconv.encode(lines.join("\r\n"), encoding))).toEqual(lines);
});
