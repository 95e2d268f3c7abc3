import { createReadStream } from "node:fs";
import { decodeDocument } from "../../core/util/decode.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { nameOfInput } from "../../ops/analysis/input.ts";

const MOST_MEGABYTES = 5;

/** A config of some kind, from a file or, for `-`, from standard input. */
export async function readDocument(file: string): Promise<{ name: string; text: string }> {
  const [name, chunks]: [string, Buffer[]] = [nameOfInput(file), []];
  let bytes = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      bytes += chunk.length;
      if (bytes > MOST_MEGABYTES * 2 ** 20) throw new Error(`it is larger than ${MOST_MEGABYTES} MB`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw new UsageError(`${name} cannot be read (${describeError(error)}). Check that it is the right file.`);
  }
  return { name, text: decodeDocument(Buffer.concat(chunks), name) };
}
