import { escapeMarkdown, inlineCode, literal } from "../../core/chat/markdown.ts";
import type { TaskInput } from "../../core/sessions/input.ts";
import { callSignature, type Evidence, type ToolOutcome } from "../../core/tools/tool.ts";
import type { Translate } from "../../core/util/language.ts";
import { clip, oneLine, paragraphs } from "../../core/util/text.ts";
import type { FinishedCall, Run } from "./run.ts";

/** A run, as far as what it has looked at goes. */
export type CallsMade = Pick<Run, "calls" | "input" | "toolNamed">;

const LONGEST_RESULT = 1200;
const LONGEST_LINE = 300;
const MOST_LISTED = 10;

/** The last outcome of each distinct call, without the model's slips in its own arguments. */
function standing(run: CallsMade): FinishedCall[] {
  const { calls, input } = run;
  const signatureOf = ({ tool, args }: Omit<FinishedCall, "outcome">) => callSignature(tool, args);
  const byCode = input.kind === "task" ? input.checks.map(signatureOf) : [];
  const made = calls.filter(({ tool }) => !run.toolNamed(tool)?.guidance);
  const latest = new Map(made.map((check) => [signatureOf(check), check]));
  return [...latest.values()].filter(
    (check) =>
      check.outcome.status !== "failed" || check.outcome.fault !== "arguments" || byCode.includes(signatureOf(check)),
  );
}

export const hasFailedCheck = (run: CallsMade): boolean =>
  standing(run).some(
    ({ outcome }) => outcome.status === "failed" || (outcome.status === "ok" && outcome.evidence.missedSource),
  );

/** What the service adds under the model's words: nothing, for a question whose checks all worked. */
export function footnotes(run: CallsMade, t: Translate): string {
  const checks = standing(run);
  const gaps = checks.flatMap((check) => gapIn(check, t) ?? []);
  if (run.input.kind !== "task") return listed(gaps, "\n", t);
  const sources = checks.flatMap(({ outcome }) => sourceOf(outcome, t) ?? []);
  const basis =
    sources.length > 0
      ? `${t("**Checked**", "**依据**")}\n${listed(sources, "\n", t)}`
      : !run.input.hasEvidence && unverified(run.input, checks.length, t);
  return paragraphs(basis, listed(gaps, "\n", t));
}

function unverified({ follows, reportAs }: TaskInput, checksTried: number, t: Translate): string {
  if (follows) return t("The effect was not checked.", "尚未检查变更的效果。");
  // A report may be a mere reminder, which has no cause to find.
  return reportAs === "report" && checksTried === 0
    ? t("Nothing was checked for this.", "以上内容未经任何检查。")
    : t("⚠️ Unverified: no check succeeded, so the cause is unknown.", "⚠️ 未经验证：没有任何检查成功，原因未知。");
}

/** The results themselves, for when no model has put them into words. */
export function measurements(run: CallsMade, t: Translate): string {
  const results = standing(run).map((check) => describeCheck(check, t));
  return results.length > 0 ? paragraphs(t("**What I measured**", "**实测结果**"), listed(results, "\n\n", t)) : "";
}

function listed(items: string[], separator: string, t: Translate): string {
  const distinct = [...new Set(items)];
  const more = distinct.length - MOST_LISTED;
  const rest = more > 0 ? [t(`…and ${more} more.`, `……另有 ${more} 项。`)] : [];
  return [...distinct.slice(0, MOST_LISTED), ...rest].join(separator);
}

const brief = (text: string) => clip(oneLine(text), LONGEST_LINE);

const queryAndRange = ({ query, range }: Evidence) =>
  inlineCode(brief(query)) + (range ? ` ${range.from} – ${range.to}` : "");

function gapIn({ tool, outcome }: FinishedCall, t: Translate): string | undefined {
  const line = (label: string, why: string) => `${label}${inlineCode(tool)} ${literal(brief(why))}`;
  if (outcome.status === "failed") return line(t("⚠️ Could not check: ", "⚠️ 无法检查："), outcome.reason);
  if (outcome.status === "unknown") return line(t("⚠️ May have taken effect: ", "⚠️ 可能已生效："), outcome.reason);
  if (outcome.status !== "ok" || !outcome.evidence.partial) return undefined;
  return line(t("⚠️ Partial: ", "⚠️ 结果不完整："), outcome.evidence.partial);
}

function sourceOf(outcome: ToolOutcome, t: Translate): string | undefined {
  if (outcome.status === "ok") return `- ${queryAndRange(outcome.evidence)}`;
  if (outcome.status === "empty") return t("- Nothing found: ", "- 未找到：") + literal(brief(outcome.searched));
  return undefined;
}

function describeCheck(check: FinishedCall, t: Translate): string {
  const { outcome } = check;
  if (outcome.status === "empty") return t("Nothing found: ", "未找到：") + literal(outcome.searched);
  if (outcome.status !== "ok")
    return gapIn(check, t) ?? t("Not run: ", "未执行：") + escapeMarkdown(brief(outcome.reason));
  const shown = clip(outcome.evidence.text, LONGEST_RESULT);
  const lines = [
    literal(shown),
    gapIn(check, t),
    !shown.includes(outcome.evidence.query) && queryAndRange(outcome.evidence),
  ];
  return lines.filter(Boolean).join("\n");
}
