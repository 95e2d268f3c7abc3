import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { decodeDocument } from "../../core/util/decode.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { nameOfInput } from "../../ops/analysis/input.ts";
import { importAlertmanager } from "../import/alertmanager/import.ts";
import { printable } from "../terminal.ts";
import type { Flags } from "./flags.ts";

const MOST_MEGABYTES = 5;

export async function run({ receiver, source }: Flags, [file = "-"]: string[]): Promise<void> {
  const name = nameOfInput(file);
  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file)).catch((error) => {
    throw new UsageError(`${name} cannot be read (${describeError(error)}). Check the path.`);
  });
  if (bytes.length > MOST_MEGABYTES * 2 ** 20)
    throw new UsageError(`${name} is larger than ${MOST_MEGABYTES} MB. Give only Alertmanager's config.`);
  const { toml, notes } = importAlertmanager(decodeDocument(bytes, name), name, { receivers: receiver, source });
  process.stdout.write(toml);
  for (const note of notes) console.error(printable(`Note: ${note}`));
}
