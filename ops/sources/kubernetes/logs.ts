import { readableStart } from "../../../core/redact/cut.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import type { ToolOutcome } from "../../../core/tools/tool.ts";
import { eachLine } from "../../analysis/lines.ts";
import { type Entry, EntryReader } from "../../analysis/log-lines/entries.ts";
import { isError } from "../../analysis/log-lines/level.ts";
import { unwrap } from "../../analysis/log-lines/wrappers.ts";
import type { LogPattern } from "../../analysis/logs/miner.ts";
import { patternsAmong } from "../../analysis/logs/patterns.ts";
import { orSetback, Setback, withQuery } from "../../clients/rest-api.ts";
import { maskKeyLines } from "../logs/mask.ts";
import { pathTo } from "./cluster.ts";
import { containersOf, PODS, type Pod } from "./objects.ts";
import { troubleOf } from "./pod-trouble.ts";
import { podsIn } from "./pods.ts";
import { nothing, quote, report, type Survey, showTime, strongestFirst } from "./survey.ts";

const MOST_LOGS = 5;
const MOST_LINES = 2000;
const MOST_BYTES = 2 ** 20;
const PATTERNS_SHOWN = 4;
const LAST_LINES_SHOWN = 3;

interface Log {
  pod: Pod;
  container: string;
  /** Of the run before the last restart. */
  previous: boolean;
}

const titleOf = ({ pod: { metadata }, container, previous }: Log): string =>
  `${metadata.namespace}/${metadata.name} ${container}${previous ? " (before its last restart)" : ""}`;

export async function readLogs(
  survey: Survey,
  only: { pod?: string; container?: string },
  redact: Redactor["redact"],
): Promise<ToolOutcome> {
  const isNarrowed = Boolean(survey.service || only.pod || only.container);
  const logs = (await podsIn(survey))
    .filter(({ metadata }) => !only.pod || metadata.name === only.pod)
    .map((pod) => ({ pod, strength: troubleOf(pod, survey)?.strength ?? 0 }))
    .filter(({ strength }) => isNarrowed || strength > 0)
    .sort(strongestFirst)
    .flatMap(({ pod }) => logsOf(pod, survey.fromMs))
    .filter(({ container }) => !only.container || container === only.container);
  if (logs.length === 0)
    return nothing(survey, isNarrowed ? "matching containers that have run" : "troubled pods with logs");

  const { gaps } = survey.cluster;
  if (logs.length > MOST_LOGS) gaps.push(`Read ${MOST_LOGS} of ${logs.length} logs; name a pod or a container.`);
  const results = await Promise.all(logs.slice(0, MOST_LOGS).map((log) => orSetback(summarise(log, survey, redact))));
  const setbacks = results.filter((result) => result instanceof Setback);
  if (setbacks.length === results.length) throw setbacks[0];
  gaps.push(...setbacks.map(({ message }) => message));

  const summaries = results.flatMap((result) => (result instanceof Setback ? [] : result));
  const total = (key: "lineCount" | "errorCount") => summaries.reduce((sum, summary) => sum + summary[key], 0);
  return report(survey, {
    verdict: `${total("errorCount")} of ${total("lineCount")} log lines are errors`,
    lines: summaries.flatMap(({ lines }) => lines),
  });
}

function logsOf(pod: Pod, fromMs: number): Log[] {
  const finishedSetUp = pod.status.initContainerStatuses.filter(({ state }) => state.terminated?.exitCode === 0);
  return containersOf(pod)
    .filter((status) => !finishedSetUp.includes(status))
    .sort((a, b) => Number(a.ready) - Number(b.ready))
    .flatMap(({ name: container, state, lastState: { terminated } }) => {
      const diedLately = terminated && (state.waiting || Date.parse(terminated.finishedAt ?? "") >= fromMs);
      return [...(diedLately ? [true] : []), ...(state.waiting ? [] : [false])].map((previous) => ({
        pod,
        container,
        previous,
      }));
    });
}

/** A stack trace goes by its first line, and by that which names what was thrown. */
function patternsOf(entries: Entry[]): Promise<LogPattern[]> {
  const lines = entries.map(({ text }) => {
    const [first, ...rest] = text.split("\n");
    const thrown = rest.findLast((line) => /^\S.*(?:Exception|Error)\b/.test(line));
    return [first, thrown].filter(Boolean).join(" ");
  });
  return patternsAmong(lines);
}

async function summarise(log: Log, { cluster, fromMs, nowMs }: Survey, redact: Redactor["redact"]) {
  const { pod, container, previous } = log;
  const path = withQuery(`${pathTo(PODS, pod.metadata.namespace, pod.metadata.name)}/log`, {
    container,
    ...(previous ? { previous: "true" } : { sinceTime: showTime(fromMs) }),
    tailLines: MOST_LINES,
    limitBytes: MOST_BYTES,
  });
  cluster.queries.push(`GET ${path}`);
  const body = await cluster.api.text(path);
  const isCut = Buffer.byteLength(body) >= MOST_BYTES;
  const { text } = readableStart({ text: body, omittedBytes: Number(isCut) }, redact);
  const lines = maskKeyLines(text)
    .split(/\r?\n/)
    .filter((line) => line.trim());
  if (isCut) cluster.gaps.push(`${titleOf(log)} was cut at 1 MiB, so its end is missing.`);
  else if (lines.length >= MOST_LINES)
    cluster.gaps.push(`Only the last ${MOST_LINES} lines of ${titleOf(log)} were read.`);

  const entries: Entry[] = [];
  const reader = new EntryReader({ nowMs }, (entry) => entries.push(entry));
  await eachLine(lines, (line) => reader.add({ text: line }));
  reader.finish();
  const errors = entries.filter(({ level }) => isError(level));
  const patterns = [
    ...(await patternsOf(errors)),
    ...(await patternsOf(entries.filter(({ level }) => !isError(level)))),
  ];
  return {
    lineCount: entries.length,
    errorCount: errors.length,
    lines: [
      `${titleOf(log)}: lines: ${entries.length}, patterns: ${patterns.length}`,
      ...patterns.slice(0, PATTERNS_SHOWN).map(({ count, example }) => `- ${count}× like: ${quote(example)}`),
      ...(previous ? lines.slice(-LAST_LINES_SHOWN).map((line) => `  at the end: ${quote(unwrap(line).line)}`) : []),
    ],
  };
}
