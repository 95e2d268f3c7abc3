import type { Checked, PlannedCall } from "../../core/checks/batches.ts";
import type { Reading } from "../../core/tools/signs.ts";
import type { Clock } from "../../core/util/clock.ts";
import { grouped } from "../../core/util/collections.ts";
import type { Translate } from "../../core/util/language.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { hostTools } from "../sources/host/tools.ts";
import { type SourcesConfig, sourceTools } from "../sources/registry.ts";
import { byTone, type Concern, type Outcome, type Row, type Section } from "./sheet.ts";
import { firstOf, titlesOf } from "./words.ts";

const LONGEST_REASON = 300;
const MOST_NAMED = 5;

const keyOf = (name: string) => `source ${name}`;

/** A source, or the probes, or the host, with the checks that a report expects of it. */
export interface Outlook {
  name: string;
  tools: string[];
  runOn?: string;
}

/** A tool that runs on labelled workers has the label after its name. */
export const isOf = ({ tool }: Pick<PlannedCall, "tool">, name: string): boolean =>
  tool === name || tool.startsWith(`${name}_`);

/** The configured sources that have any of these checks. */
export const outlooksOf = ({ sources }: SourcesConfig, clock: Clock, checks: PlannedCall[]): Outlook[] =>
  Object.entries(sources).flatMap(([name, settings]) => {
    const own = sourceTools({ [name]: settings }, clock).filter((tool) => !hostTools.includes(tool));
    const tools = checks.map(({ tool }) => tool).filter((tool) => own.some(({ name }) => name === tool));
    return tools.length > 0 ? { name, tools, runOn: settings.run_on } : [];
  });

/** Some part of every reading, each item with the number of its evidence. */
export const collect = <Item>(checks: Checked[], pick: (reading: Reading) => Item[] | undefined) =>
  checks.flatMap(({ outcome, number }) =>
    outcome.status === "ok"
      ? (pick(outcome.evidence.reading ?? {}) ?? []).map((item) => ({ ...item, evidence: number }))
      : [],
  );

const hasFailed = ({ outcome }: Checked): boolean => "reason" in outcome;

/** Every source that it asked answered, and in full. */
export const isWhole = (check: Checked): boolean =>
  !hasFailed(check) && !(check.outcome.status === "ok" && check.outcome.evidence.missedSource);

export const couldNotCheck = (t: Translate): string => t("could not check", "无法检查");

/** What to say in place of rows. "All is well" is said only when every one of these checks could look. */
export function noteOn(checks: Checked[], words: { well?: string; absent?: string }, t: Translate): string | undefined {
  const succeeded = checks.some(({ outcome }) => outcome.status === "ok");
  if (checks.every(isWhole)) return succeeded ? words.well : words.absent;
  return succeeded
    ? t("Incomplete: a source could not be checked.", "不完整：有数据源无法检查。")
    : t("Unknown: the source could not be checked.", "未知：数据源无法检查。");
}

/** How far each source could be read. One that could not is a concern, so no verdict can pass over it. */
export function coverageOf(checks: Checked[], outlooks: Outlook[], t: Translate) {
  function nameOf(check: Checked): string {
    if (typeof check.args.source === "string") return check.args.source;
    const able = outlooks.filter(({ tools }) => tools.some((tool) => isOf(check, tool)));
    const labelled = able.find(({ tools, runOn }) => tools.some((tool) => check.tool === `${tool}_${runOn}`));
    return (labelled ?? able.find(({ runOn }) => !runOn) ?? able[0])?.name ?? check.tool;
  }
  const byName = grouped(checks, nameOf);
  const names = new Set([...outlooks.map(({ name }) => name), ...byName.keys()]);
  const rows = [...names].map((name) => ({ title: name, ...stateOf(byName.get(name) ?? [], t) }));
  const gaps = rows.flatMap((row): Concern[] =>
    row.tone === "unknown" ? [{ ...row, tone: "unknown", key: keyOf(row.title) }] : [],
  );
  const section: Section = { title: t("Sources", "数据源"), rows: byTone(rows) };
  const unseen = firstOf(titlesOf(gaps), MOST_NAMED, t);
  const answering = rows.flatMap(({ title, tone }): [string, Outcome][] =>
    tone === "unknown" ? [] : [[keyOf(title), "recovered"]],
  );
  return {
    gaps,
    outcomes: Object.fromEntries(answering),
    sections: rows.length > 0 ? [section] : [],
    isPartial: checks.some(({ outcome }) => outcome.status === "ok" && outcome.evidence.partial),
    /** A sentence for the verdict, or nothing. */
    caveat: unseen && t(`Could not check ${unseen}.`, `无法检查 ${unseen}。`),
  };
}

function stateOf(checks: Checked[], t: Translate): Omit<Row, "title"> {
  if (checks.length === 0) {
    const detail = t("The schedule's agent has none of its tools.", "该定时任务的智能体没有它的工具。");
    return { tone: "unknown", value: couldNotCheck(t), detail };
  }
  const failed = checks.filter(hasFailed);
  const [reason] = failed.flatMap(({ outcome }) =>
    "reason" in outcome ? clip(oneLine(outcome.reason), LONGEST_REASON) : [],
  );
  if (failed.length === checks.length) return { tone: "unknown", value: couldNotCheck(t), detail: reason };
  const [halved] = checks.flatMap(({ outcome }) =>
    outcome.status === "ok" && outcome.evidence.missedSource ? (outcome.evidence.partial ?? "") : [],
  );
  if (halved !== undefined)
    return { tone: "unknown", value: t("answered in part", "仅部分响应"), detail: clip(halved, LONGEST_REASON) };
  if (reason) {
    const value = t(
      `${failed.length} of ${checks.length} checks failed`,
      `${checks.length} 项检查中 ${failed.length} 项失败`,
    );
    return { tone: "unknown", value, detail: `${failed.map(({ tool }) => tool).join(", ")}: ${reason}` };
  }
  const caveats = checks.flatMap(({ tool, outcome }) =>
    outcome.status === "ok" && outcome.evidence.partial
      ? `${tool}: ${clip(outcome.evidence.partial, LONGEST_REASON)}`
      : [],
  );
  if (caveats.length > 0)
    return { tone: "info", value: t("seen in part", "部分可见"), detail: [...new Set(caveats)].join("\n") };
  return checks.some(({ outcome }) => outcome.status === "ok")
    ? { tone: "ok", value: t("answered", "已响应") }
    : { tone: "info", value: t("answered, with no data", "已响应，无数据") };
}
