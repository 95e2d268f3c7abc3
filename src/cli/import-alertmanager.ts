import { importAlertmanager } from "../import/alertmanager/import.ts";
import { printable } from "../terminal.ts";
import { readDocument } from "./document.ts";
import type { Flags } from "./flags.ts";

export async function run({ receiver, source }: Flags, [file = "-"]: string[]): Promise<void> {
  const { name, text } = await readDocument(file);
  const { toml, notes } = importAlertmanager(text, name, { receivers: receiver, source });
  process.stdout.write(toml);
  for (const note of notes) console.error(printable(`Note: ${note}`));
}
