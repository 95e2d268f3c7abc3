import { createRedactor } from "../../core/redact/redact.ts";
import { loadSettings } from "../config.ts";
import { examineAll } from "../doctor/doctor.ts";
import { printable } from "../terminal.ts";
import type { Flags } from "./flags.ts";

const MARKS = { ok: "✓", failed: "✗", unchecked: "?" };

export async function run(flags: Flags): Promise<void> {
  const settings = await loadSettings(flags.config);
  const redactor = createRedactor(settings.secrets);
  for await (const { subject, result, detail } of examineAll(settings, redactor)) {
    console.log(printable(redactor.redact(`${MARKS[result]} ${subject}: ${detail.replaceAll("\n", "\n    ")}`)));
    if (result === "failed") process.exitCode = 1;
  }
}
