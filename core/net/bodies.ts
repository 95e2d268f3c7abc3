/**
 * An answer's lines that are not empty, as they arrive. Only a line feed ends one, since JSON may hold other line
 * separators as they are. Returns what follows the last.
 */
export async function* wholeLinesOf(body: AsyncIterable<Uint8Array> | null): AsyncGenerator<string, string> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const bytes of body ?? []) {
    const lines = (unfinished + decoder.decode(bytes, { stream: true })).split("\n");
    unfinished = lines.pop() ?? "";
    yield* lines.filter(Boolean);
  }
  return unfinished;
}

/** The start of an answer. What follows `maxBytes` is never read. */
export async function readUpTo(maxBytes: number, stream: AsyncIterable<Uint8Array> | null) {
  const chunks: Uint8Array[] = [];
  let totalBytes = 0;
  for await (const chunk of stream ?? []) {
    chunks.push(chunk);
    totalBytes += chunk.length;
    if (totalBytes > maxBytes) break;
  }
  return { body: Buffer.concat(chunks, Math.min(totalBytes, maxBytes)), truncated: totalBytes > maxBytes };
}
