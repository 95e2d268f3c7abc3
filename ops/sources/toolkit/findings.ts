import type { Redactor } from "../../../core/redact/redact.ts";
import type { Sign } from "../../../core/tools/signs.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import type { Finding } from "../../diagnosis/signals/traces/rise.ts";
import { alertArgument } from "../../diagnosis/topology/alert-argument.ts";
import { scopeArguments, timeArgument } from "./survey.ts";

export const MOST_SIGNS = 20;

export const alertedArguments = scopeArguments.extend({ alert: alertArgument });

/** For trouble that has gone on so long that the time just before `since` holds it too. */
export const comparingArguments = alertedArguments.extend({
  normal_until: timeArgument.optional().describe("Compare with the hour before this earlier time instead"),
});

/** The first findings as signs, and as lines of a tool's text. */
export function reported(findings: Finding[], redact: Redactor["redact"]): { signs: Sign[]; lines: string[] } {
  const shown = findings.slice(0, MOST_SIGNS).map(({ quote, example, says, ...sign }) => {
    const what = clip(oneLine(redact(quote)), 200);
    const en = `${says.en} (${what})`;
    const line = `[${sign.service}] ${en}${example ? `, such as ${example}` : ""}`;
    return { line, sign: { ...sign, says: { en, zh: `${says.zh}（${what}）` } } };
  });
  return { signs: shown.map(({ sign }) => sign), lines: shown.map(({ line }) => line) };
}
