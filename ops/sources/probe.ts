import { examine, type Finding, type ProbeResult } from "../../core/features/finding.ts";
import type { Redactor } from "../../core/redact/redact.ts";
import { Setback } from "../clients/rest-api.ts";
import type { Named, ReadContext } from "../clients/settings.ts";
import { SOURCES, type SourceSettings } from "./registry.ts";
import { probeFailed } from "./source.ts";

export async function examineSource(
  id: string,
  settings: SourceSettings,
  labels: string[],
  redact: Redactor["redact"],
): Promise<Finding> {
  const subject = `source ${id} (${settings.type})`;
  if (settings.run_on && !labels.includes(settings.run_on)) {
    return { subject, result: "unchecked", detail: `run doctor on a worker with the label ${settings.run_on}` };
  }
  const context = { signal: new AbortController().signal, redact };
  const finding = await examine(subject, () => probe({ ...settings, id }, context).catch(withItsRemedy));
  if (finding.result !== "failed" || /\b(sources\.|grant|privilege)/i.test(finding.detail)) return finding;
  return { ...finding, detail: `${finding.detail}\nCheck that it is up, and the keys under [sources.${id}].` };
}

async function probe(source: Named<SourceSettings>, context: ReadContext): Promise<string | ProbeResult> {
  for (const kind of SOURCES) {
    const found = await kind.probe(source, context);
    if (found) return found;
  }
  throw new Error(`There is no source type "${source.type}".`);
}

function withItsRemedy(error: unknown): ProbeResult {
  if (!(error instanceof Setback) || error.outcome.status !== "failed") throw error;
  return probeFailed(error.message, error.outcome.tryInstead);
}
