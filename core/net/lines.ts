/**
 * An answer's lines that are not empty, as they arrive. Only a line feed ends one, since JSON may hold other line
 * separators as they are. Returns what follows the last.
 */
export async function* wholeLinesOf({ body }: Response): AsyncGenerator<string, string> {
  let unfinished = "";
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    yield* lines.filter(Boolean);
  }
  return unfinished;
}
