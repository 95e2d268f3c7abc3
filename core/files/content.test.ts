import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { readContent } from "./content.ts";

it.each([
  ["UTF-8 with a BOM", Buffer.from("\uFEFF磁盘已满\n")],
  ["UTF-16 from PowerShell", Buffer.from("\uFEFF磁盘已满\n", "utf16le")],
  ["big-endian UTF-16", Buffer.from("\uFEFF磁盘已满\n", "utf16le").swap16()],
  ["GBK from Chinese Windows", Buffer.from("b4c5c5ccd2d1c2fa0a", "hex")],
])("reads a log saved as %s", (_encoding, bytes) => {
  expect(readContent(bytes)).toEqual({ text: "磁盘已满\n" });
});

it("reads a coloured log that was cut in the middle of a character", () => {
  const bytes = Buffer.from(`${"\u001b[31mERROR\u001b[0m 磁盘已满\n".repeat(9)}满`).subarray(0, -1);
  expect(readContent(bytes)).toEqual({ text: expect.stringContaining("磁盘已满") });
});

it("knows an image by its bytes, and takes neither an archive nor a PDF for text", () => {
  expect(readContent(Buffer.from("ffd8ffe000104a464946", "hex"))).toMatchObject({ mediaType: "image/jpeg" });
  expect(readContent(gzipSync(Array.from({ length: 999 }, (_, n) => n * n).join()))).toBeUndefined();
  expect(readContent(Buffer.from("%PDF-1.7\n1 0 obj"))).toBeUndefined();
});
