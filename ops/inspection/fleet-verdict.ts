import { describeOutcome, type ToolArgs, type ToolOutcome } from "../../core/tools/tool.ts";
import { grouped } from "../../core/util/collections.ts";
import { english } from "../../core/util/language.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { commonCause } from "../diagnosis/findings/findings.ts";
import { likeliestCause } from "../diagnosis/findings/words.ts";
import { CLEARLY_WRONG } from "../diagnosis/signals/strength.ts";
import type { Incident } from "../incidents/tables.ts";
import { describeSign, shortList, worstFirst } from "../sources/toolkit/listing.ts";
import { signsWithLasting } from "./lasting.ts";
import { signOfShortage, signOfUsage } from "./shortages.ts";

interface Checked {
  vantage: string;
  tool: string;
  args: ToolArgs;
  outcome: ToolOutcome;
}

const isGrave = ({ severity, status }: Incident): boolean => severity === "critical" && status !== "stale";

/** An alert may watch what no check measures, so an open incident counts too. */
export async function fleetVerdict(
  present: Checked[],
  lookedBack: Checked[],
  uncovered: string[],
  open: Incident[],
): Promise<ToolOutcome> {
  // A longer look is worth a word of its own only where it failed.
  const checked = [...present, ...lookedBack.filter(({ outcome }) => "reason" in outcome)];
  const evidence = checked.flatMap(({ outcome }) => (outcome.status === "ok" ? [outcome.evidence] : []));
  const having = (...statuses: ToolOutcome["status"][]) =>
    checked.filter(({ outcome }) => statuses.includes(outcome.status));
  const failed = having("failed", "refused");
  const failures = perVantage(failed, ({ outcome }) => ` - ${clip(oneLine(describeOutcome(outcome)), 300)}`);
  if (evidence.length === 0) {
    if (failed.length > 0)
      return { status: "failed", reason: `The fleet's health is unknown.\n${failures.join("\n")}` };
    if (open.length === 0)
      return { status: "empty", searched: `anything to measure in ${perVantage(checked).join("; ")}` };
  }

  const tight = evidence.flatMap(({ reading: { shortages = [], usage = [] } = {} }) => [
    ...shortages.flatMap(signOfShortage),
    ...usage.flatMap(signOfUsage),
  ]);
  const signs = worstFirst([...signsWithLasting(present, lookedBack), ...tight]);
  const { listed, partial } = shortList(signs);
  const caveats = checked.flatMap(({ tool, outcome }) =>
    outcome.status === "ok" && outcome.evidence.partial ? [`${tool}: ${clip(outcome.evidence.partial, 300)}`] : [],
  );
  const incidents = shortList(open.toSorted((a, b) => Number(isGrave(b)) - Number(isGrave(a))));
  const names = [
    ...listed.map(({ service }) => service),
    ...incidents.listed.map(({ id, service }) => service ?? `#${id}`),
  ];
  const all = [...signs.map(({ service }) => service), ...open.map(({ id, service }) => service ?? `#${id}`)];
  const more =
    new Set([...all, ...evidence.flatMap(({ reading }) => reading?.unlisted ?? [])]).size - new Set(names).size;
  const troubled = [...new Set(names)].join(", ") + (more > 0 ? ` and ${more} more` : "");
  const isHalved = evidence.some(({ missedSource }) => missedSource);
  const verdict = () => {
    const unseen =
      (failed.length > 0 ? ` ${failed.length} of ${checked.length} checks could not look.` : "") +
      (isHalved ? " A source answered only in part." : "");
    if (signs.some(({ strength }) => strength >= CLEARLY_WRONG) || open.some(isGrave))
      return `Unhealthy: ${troubled}.${unseen}`;
    if (unseen) return `Unknown:${unseen}`;
    if (signs.length + open.length > 0) return `Needs attention: ${troubled}.`;
    return caveats.length > 0 ? "No fault found, but some checks saw only a part." : "Healthy: no check found a fault.";
  };
  const cause = await commonCause(evidence.flatMap(({ reading }) => reading ?? []));
  const section = (title: string, entries: string[]) => (entries.length > 0 ? [`${title}: ${entries.join("; ")}`] : []);
  const lines = [
    verdict(),
    ...listed.map(describeSign),
    ...(cause ? [likeliestCause(cause, english)] : []),
    ...section(
      "Open incidents",
      incidents.listed.map(({ id, title, severity }) => `#${id} ${title} (${severity})`),
    ),
    ...section("Checked", perVantage(having("ok"))),
    ...section("Nothing to measure", perVantage(having("empty"))),
    ...section("No health check exists for", uncovered),
  ];
  return {
    status: "ok",
    evidence: {
      text: lines.join("\n"),
      query: perVantage(checked).join("\n"),
      partial: [...failures, ...caveats, partial, incidents.partial].filter(Boolean).join("\n") || undefined,
      missedSource: failed.length > 0 || isHalved || undefined,
      reading: { signs: listed.map((sign) => ({ ...sign, chart: undefined, evidence: undefined })) },
    },
  };
}

/** "main (check_cpu, check_disk)", and a note on the first of those checks. */
function perVantage(checked: Checked[], note: (first: Checked) => string = () => ""): string[] {
  return [...grouped(checked, ({ vantage }) => vantage)].map(
    ([vantage, own]) => `${vantage} (${[...new Set(own.map(({ tool }) => tool))].join(", ")})${note(own[0])}`,
  );
}
