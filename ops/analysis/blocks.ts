import { decodeText, encodingOf } from "../../core/util/decode.ts";

const BLOCK_BYTES = 64 * 1024;
/** A file with no line breaks is cut at this length, so that it cannot fill the memory. */
const LONGEST_BLOCK_BYTES = 4 * 2 ** 20;

/** How much of a file's start `isWide` wants. */
export const HEAD_BYTES = 4096;

/** Whether the file is in UTF-16, where a character begins at an even offset. */
export const isWide = (head: Buffer): boolean => encodingOf(head.subarray(0, HEAD_BYTES)) === "utf-16";

/** The offset after the line feed at `at`. */
export const afterBreak = (at: number, wide: boolean): number => at + 1 + Number(wide && at % 2 === 0);

/**
 * Decodes blocks of whole lines, each by itself: a log may be ASCII for a gigabyte before its first Chinese word, and
 * a damaged byte then spoils no more than its block.
 */
export async function* decodeBlocks(chunks: Iterable<Buffer> | AsyncIterable<Buffer>, wide: boolean) {
  const charset = wide ? "utf-16" : undefined;
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    for (let end = endOfBlock(rest, wide); end > 0; end = endOfBlock(rest, wide)) {
      yield decodeText(rest.subarray(0, end), charset);
      rest = rest.subarray(end);
    }
  }
  yield decodeText(rest, charset);
}

/** 0 until there is a part of the next block too, so that the last is never too short to tell its encoding. */
function endOfBlock(bytes: Buffer, wide: boolean): number {
  const at = bytes.subarray(0, -HEAD_BYTES).indexOf("\n", BLOCK_BYTES);
  if (at >= 0) return afterBreak(at, wide);
  return bytes.length > LONGEST_BLOCK_BYTES + HEAD_BYTES ? LONGEST_BLOCK_BYTES : 0;
}
