import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { decodeBlocks, HEAD_BYTES, isWide } from "./blocks.ts";

/** The rest of a longer line is dropped, so that a file with no line breaks cannot fill the memory. */
const LONGEST_LINE = 4_000_000;

export const nameOfInput = (path: string): string => (path === "-" ? "Standard input" : path);

/** The whole of a file, or of standard input for `-`, with every line ending in "\n". */
export async function readText(path: string): Promise<string> {
  let text = "";
  for await (const piece of decode(path)) text += piece;
  return text.replace(/\r\n?/g, "\n");
}

/** The lines of a file, or of standard input for `-`, without their endings. Blank lines are kept. */
export async function* readLines(path: string): AsyncGenerator<string> {
  let rest = "";
  let ending: string | undefined;
  for await (const piece of decode(path)) {
    ending ??= lineEndingOf(piece);
    const lines = piece.split(ending);
    lines[0] = rest.length < LONGEST_LINE ? rest + lines[0] : rest;
    rest = lines.pop() ?? "";
    for (const line of lines) yield withoutReturn(line);
  }
  if (rest) yield withoutReturn(rest);
}

/** A lone CR ends lines only where nothing else does: in other files it is a progress bar redrawing itself. */
export const lineEndingOf = (text: string): string => (!text.includes("\n") && /\r[^\r]/.test(text) ? "\r" : "\n");

export const withoutReturn = (line: string) => (line.endsWith("\r") ? line.slice(0, -1) : line);

async function* decode(path: string): AsyncGenerator<string> {
  try {
    let { head, all } = await peek(path === "-" ? process.stdin : createReadStream(path));
    if (head[0] === 0x1f && head[1] === 0x8b) ({ head, all } = await peek(pipeline(all, createGunzip(), () => {})));
    const archive = ARCHIVES.find(([, magic]) => magic.test(head.toString("latin1", 0, 265)));
    if (archive) throw new Error(`it is ${archive[0]}. Give plain or gzipped text`);
    yield* decodeBlocks(all, isWide(head));
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot read ${path === "-" ? "standard input" : path}: ${REASONS[code] ?? message}.`);
  }
}

const ARCHIVES: [string, RegExp][] = [
  ["a zip archive or a workbook", /^PK\p{Cc}{2}/u],
  ["compressed with bzip2", /^BZh\d1AY/],
  ["compressed with xz", /^\xfd7zXZ/],
  ["compressed with zstd", /^\(\xb5\/\xfd/],
  ["compressed with lz4", /^\p{Cc}"M\p{Cc}/u],
  ["compressed with compress", /^\p{Cc}\x9d/u],
  ["a 7z archive", /^7z\xbc\xaf/],
  ["a tar archive", /^.{256}\0ustar/s],
];

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file. Check the path",
  EISDIR: "it is a folder. Name a file inside it",
  EACCES: "permission was denied. Run as a user who may read it",
  Z_BUF_ERROR: "the gzip data is cut off. Copy it again, or pipe what is left through zcat",
  Z_DATA_ERROR: "the gzip data is damaged. Copy it again",
};

/** The first bytes of a stream, and the stream still whole. */
async function peek(source: AsyncIterable<Buffer>): Promise<{ head: Buffer; all: AsyncIterable<Buffer> }> {
  const chunks = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all() {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => chunks };
    } finally {
      await chunks.return?.();
    }
  }
  return { head, all: all() };
}
