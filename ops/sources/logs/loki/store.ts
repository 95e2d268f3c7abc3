import { z } from "zod";
import { levelNamed } from "../../../analysis/log-lines/level.ts";
import { asAsciiEscapes, asDockerEscapes } from "../../../analysis/log-lines/text.ts";
import { checkCredentials, httpFields } from "../../../clients/http.ts";
import type { Named } from "../../../clients/settings.ts";
import { boundsOf, subjectOf } from "../../../labels/subject.ts";
import { Remote } from "../../toolkit/remote.ts";
import type { StoredLine } from "../joined.ts";
import { type Candidates, readServed } from "../served.ts";
import { holdsText, type LeastLevel, type LogQuery, type LogStore, spellingsFrom } from "../store.ts";

const PAGE_LINES = 1000;
const MOST_PAGES = 8;
/** Labels that differ between the lines of one writer. */
const OF_ONE_LINE =
  /^(?:(?:detected_)?level(?:_word)?|severity_.*|(?:trace|span)_?id|observed_timestamp|flags|logtag)$/i;

export const lokiSchema = z
  .strictObject({
    type: z.literal("loki"),
    ...httpFields,
    url: httpFields.url.describe("The address that /loki/api is found under"),
    service_label: z
      .string()
      .regex(/^[a-z_]\w*$/i, "must be a label's name, such as app")
      .default("service_name")
      .describe("The label that names a stream's service"),
  })
  .superRefine(checkCredentials);

type Source = Named<z.output<typeof lokiSchema>>;

const resultOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ data: z.object({ result: z.array(item) }), warnings: z.array(z.string()).default([]) });
const streamsReply = resultOf(
  z.object({
    stream: z.record(z.string(), z.string()),
    values: z.array(z.tuple([z.string().regex(/^\d+$/), z.string()], z.unknown())),
  }),
);
const countReply = resultOf(z.object({ value: z.tuple([z.number(), z.coerce.number()]) }));
const valuesReply = z.object({ status: z.literal("success"), data: z.array(z.string()).nullish() });

interface Row {
  ns: bigint;
  labels: Record<string, string>;
  line: string;
}

const nanoseconds = (ms: number) => BigInt(ms) * 1_000_000n;
const milliseconds = (ns: bigint) => Number(ns / 1_000_000n);

export const lokiStore = (source: Source): LogStore => ({
  id: source.id,
  read(query, context) {
    const loki = new Remote("Loki", source, context);
    return readServed({ find: (asked) => find(loki, source, asked), matches: holdsText }, query, context.redact);
  },
});

async function find(loki: Remote, { id, service_label: label }: Source, query: LogQuery): Promise<Candidates> {
  const logQl = logQlFor(label, query);
  const { rows, cut, gaps } = await readRows(loki, logQl, query);
  const origins = new Map(
    [...new Set(rows.map(({ labels }) => labels))].map((labels) => [labels, originOf(labels, label)]),
  );
  const lines = rows.map((row) => lineOf(row, origins.get(row.labels) ?? originOf(row.labels, label)));
  if (rows.length === 0) {
    const since = { start: `${nanoseconds(query.fromMs)}` };
    const { data } = await loki.ask(valuesReply, `/loki/api/v1/label/${label}/values`, since);
    if (!data?.length)
      gaps.push(
        `${loki.name} has no stream with the label ${label}. Check sources.${id}.service_label and the tenant.`,
      );
  }
  return {
    lines,
    cut,
    guessedLevel: Boolean(query.level),
    count: () => count(loki, logQl, query),
    gaps,
    query: logQl,
  };
}

/** Newest first. Loki has no cursor, so each page ends just after the oldest line of the one before. */
async function readRows(loki: Remote, logQl: string, { fromMs, toMs, limit }: LogQuery) {
  const rows: Row[] = [];
  const gaps: string[] = [];
  const keyOf = ({ labels, line }: Row) => JSON.stringify([labels, line]);
  for (let page = 0; page < MOST_PAGES && rows.length < limit; page++) {
    const oldestNs = rows.at(-1)?.ns;
    const { data, warnings } = await loki.ask(streamsReply, "/loki/api/v1/query_range", {
      query: logQl,
      start: `${nanoseconds(fromMs)}`,
      end: `${oldestNs ? oldestNs + 1n : nanoseconds(toMs)}`,
      limit: `${PAGE_LINES}`,
      direction: "backward",
    });
    gaps.push(...warnings.map((warning) => `${loki.name} warns: ${warning}.`));
    const received = data.result
      .flatMap(({ stream, values }) => values.map(([ns, line]) => ({ ns: BigInt(ns), labels: stream, line })))
      .sort((a, b) => Number(b.ns - a.ns));
    const known = new Set(rows.filter(({ ns }) => ns === oldestNs).map(keyOf));
    const fresh = received.filter((row) => row.ns !== oldestNs || !known.has(keyOf(row)));
    rows.push(...fresh);
    if (received.length < PAGE_LINES) return { rows, gaps, cut: false };
    if (fresh.length === 0) break;
  }
  return { rows, gaps, cut: true };
}

/** Undefined where Loki will not count so much. The lines are still worth having. */
async function count(loki: Remote, logQl: string, { fromMs, toMs }: LogQuery): Promise<number | undefined> {
  // A range leaves out its start and includes its end, which is the other way round from a search.
  const query = { query: `sum(count_over_time(${logQl} [${toMs - fromMs}ms]))`, time: `${nanoseconds(toMs) - 1n}` };
  const reply = await loki.ask(countReply, "/loki/api/v1/query", query).catch(() => undefined);
  return reply?.warnings.length ? undefined : reply?.data.result[0]?.value[1];
}

/** The label that the team named comes first, since a search for a service goes by it. */
function originOf(labels: Row["labels"], serviceLabel: string): Omit<StoredLine, "id" | "timeMs" | "text"> {
  const named = labels[serviceLabel];
  const subject = subjectOf({ ...labels, exported_service: named });
  const request = labels.trace_id ?? labels.traceID ?? labels.traceId;
  return {
    origin: { ...boundsOf(subject), service: subject.workload ?? named ?? "unknown", request },
    asked: named,
    stream: JSON.stringify(Object.entries(labels).filter(([name]) => !OF_ONE_LINE.test(name))),
    level: levelNamed(labels.level) ?? levelNamed(labels.severity_text),
    guessedLevel: levelNamed(labels.detected_level),
  };
}

function lineOf({ ns, line }: Row, origin: ReturnType<typeof originOf>): StoredLine {
  return { ...origin, id: `${ns} ${origin.stream} ${line}`, timeMs: milliseconds(ns), text: line };
}

const quote = JSON.stringify;

/** Finds at least the lines that match, whether they are bare or wrapped. Their levels are read afterwards. */
function logQlFor(label: string, { service, text, level }: LogQuery): string {
  const stages = [service ? `{${label}=${quote(service)}}` : `{${label}=~".+"}`];
  if (text) {
    const spellings = new Set([text, asDockerEscapes(text), asAsciiEscapes(text)]);
    stages.push(`|~ ${quote(`(?i)${[...spellings].map(literally).join("|")}`)}`);
  }
  if (level) {
    // A level may be in the line or only in a label.
    const { names, letters, numbers } = spellingsFrom(level);
    const named = quote(`(?i)${[...names, ...letters, ...numbers].join("|")}`);
    const inLine = quote(`(?i)(?P<level_word>${[...signsOf(level), ...(text ? OF_TRACE : [])].join("|")})`);
    stages.push(`| regexp ${inLine} | level_word!="" or level=~${named} or detected_level=~${named}`);
  }
  return stages.join(" ");
}

const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The text may be in a frame, whose level is that of a line above. */
const OF_TRACE = ["(?:^|\\s|\\\\t)at [\\w$.]+[ (]", ' File \\\\?"', "\\.go:\\d+ \\+0x"];

function signsOf(least: LeastLevel): string[] {
  const { names, letters, numbers } = spellingsFrom(least);
  const letter = `[${letters.join("")}]`;
  const severity = least === "warn" ? "[0-4]" : "[0-3]";
  const field = (name: string, value: string) => `${name}\\\\?"?\\s*[:=]\\s*\\\\?"?${value}\\b`;
  return [
    // "failed" is in too many lines to be worth fetching.
    ...names
      .filter((name) => !names.some((part) => part !== name && name.includes(part)))
      .map((name) => (name === "fail" ? "fail\\b" : name)),
    "exception|traceback|terminate called",
    field('(?:level|lvl|severity|"s|priority)', `(?:${letter}|${numbers.join("|")}|${severity})`),
    `\\b${letter}(?:\\d{4,8} \\d|, \\[\\d|/[\\w.-]+ *[(:]|! )|\\[${letter}(?:\\] | \\d)|\\d:? +${letter} |\\d C \\| `,
    "(?:^|\\s)<\\d{1,3}>",
    ...(least === "warn" ? ["\\.\\d{3} # "] : []),
  ];
}
