import { createHash } from "node:crypto";
import type { Checked } from "../../../core/checks/batches.ts";
import { describeOutcome } from "../../../core/tools/tool.ts";
import { DAY_MS } from "../../../core/util/clock.ts";
import type { Translate } from "../../../core/util/language.ts";
import { clip } from "../../../core/util/text.ts";
import { type Findings, findingsOf } from "../../diagnosis/findings/findings.ts";
import { likeliestCause } from "../../diagnosis/findings/words.ts";
import type { Playbook } from "../../diagnosis/playbooks/load.ts";
import { planFor } from "../../diagnosis/playbooks/plan.ts";
import type { Catalogue } from "../../services/catalogue.ts";
import { worstFirst } from "../../sources/toolkit/listing.ts";
import { collect, couldNotCheck, coverageOf, isWhole } from "../coverage.ts";
import { follow } from "../following.ts";
import { type Concern, type ReportKind, type Row, worstTone } from "../sheet.ts";
import { said, sentences } from "../words.ts";
import { chartsOf, distinct, faultsOf } from "./signs.ts";

const LONGEST_RESULT = 1500;

/** A playbook's checks and its conclusion, with no alert to start from. */
export function playbookReport(name: string, all: Playbook[], catalogue: Catalogue): ReportKind {
  // A built-in playbook only adds to the general one, whereas a team's says all that it wants checked.
  const isBuiltIn = all.some((playbook) => playbook.name === name && playbook.builtIn);
  const playbooks = all.map((playbook) =>
    playbook.name === name || (isBuiltIn && playbook.builtIn) ? playbook : { ...playbook, checks: [] },
  );
  const planFrom = (from: Date) => planFor(playbooks, { since: from.toISOString(), labels: {} }, name);
  return {
    firstPeriodMs: DAY_MS,
    checks: (from) => planFrom(from).checks,
    async gather(material) {
      const { checks: made, from, timeZone } = material;
      const plan = planFrom(from);
      const findings = await findingsOf({}, plan, made, catalogue);
      const asked = isBuiltIn ? 0 : playbooks.flatMap(({ checks }) => checks).length;
      const leftOut = asked - plan.checks.length - plan.withheld.length;
      const { checks } = findings;
      const signs = worstFirst(collect(checks, ({ signs = [], chronic = [] }) => [...signs, ...chronic]));
      const unjudged = checks.filter(({ outcome }) => outcome.status === "ok" && !outcome.evidence.reading);
      return (t) => {
        const coverage = coverageOf(checks, [], t);
        const { followed, outcomes, ...standing } = follow(faultsOf(signs, timeZone, t), material, t);
        const faults = distinct(standing.faults);
        const concerns = [...coverage.gaps, ...faults];
        const isUnjudged = concerns.length === 0 && (unjudged.length > 0 || !checks.some(({ number }) => number));
        const results = checks.map((check) => resultOf(check, t));
        const advice = findings.verdict && findings.advice && said(findings.advice, t);
        const skipped =
          leftOut > 0 && checks.length > 0
            ? t(`Checks left out, as they need an alert: ${leftOut}.`, `有 ${leftOut} 项检查需要告警信息，未执行。`)
            : undefined;
        return {
          title: t(`Playbook ${name}`, `排查手册 ${name}`),
          tone: checks.length === 0 ? "unknown" : isUnjudged ? "info" : worstTone(concerns),
          verdict: sentences([conclusionOf(findings, faults, isUnjudged, t), skipped, coverage.caveat], t),
          figures: [],
          ...{ concerns, followed, outcomes: { ...outcomes, ...coverage.outcomes } },
          highlights: isUnjudged ? results : undefined,
          sections: [
            ...(faults.length > 0 ? [{ title: t("Findings", "发现"), rows: faults, charts: chartsOf(signs) }] : []),
            ...(advice ? [{ title: t("Next step", "下一步"), rows: [], note: advice }] : []),
            ...(results.length > 0 ? [{ title: t("Checks", "检查项"), rows: results }] : []),
          ],
          digest: unjudged.length > 0 ? digestOf(unjudged) : undefined,
        };
      };
    },
  };
}

function conclusionOf({ checks, verdict }: Findings, concerns: Concern[], isUnjudged: boolean, t: Translate): string {
  const faults = concerns.filter(({ tone }) => tone !== "unknown").length;
  if (checks.length === 0) {
    return t(
      "Nothing was checked: the playbook's checks need an alert, or a source that is not configured.",
      "未执行任何检查：该手册的检查需要告警信息，或所需的数据源未配置。",
    );
  }
  if (faults > 0) {
    const count = t(`Problems found: ${faults}.`, `发现 ${faults} 个问题。`);
    return sentences([count, verdict && likeliestCause(verdict, t)], t);
  }
  if (concerns.length > 0 || !checks.every(isWhole)) return t("The result is unknown.", "结果未知。");
  if (checks.every(({ outcome }) => outcome.status === "empty"))
    return t("No check found anything to measure.", "各项检查均未查到数据。");
  return isUnjudged
    ? t("Every check ran.", "各项检查均已执行。")
    : t("No check found a fault.", "各项检查均未发现问题。");
}

function resultOf(check: Checked, t: Translate): Row {
  const { tool, args, outcome, number } = check;
  const title = typeof args.source === "string" ? `${tool} (${args.source})` : tool;
  if ("reason" in outcome) return { title, tone: "unknown", value: couldNotCheck(t), detail: outcome.reason };
  if (outcome.status === "empty") return { title, value: t("nothing found", "未查到数据"), detail: outcome.searched };
  return { title, detail: clip(describeOutcome(outcome), LONGEST_RESULT), evidence: number };
}

/** Blind to figures and their units, which differ in every reading. */
function digestOf(checks: Checked[]): string {
  const texts = checks.map(({ outcome }) =>
    describeOutcome(outcome).replace(/\d[\d.,:]*\s?([KMGTP]i?B|[a-zµ]{1,2}\b)?/g, ""),
  );
  return createHash("sha256").update(texts.join("\n")).digest("hex");
}
