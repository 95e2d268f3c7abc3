import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import type { Reading } from "../../../../../core/tools/signs.ts";
import type { Evidence, ToolOutcome } from "../../../../../core/tools/tool.ts";
import { SECOND_MS } from "../../../../../core/util/clock.ts";
import type { Series } from "../../../../analysis/series.ts";
import { Setback } from "../../../../clients/rest-api.ts";
import type { Named, ReadContext } from "../../../../clients/settings.ts";
import { serviceOf } from "../../../../labels/subject.ts";
import { askPrometheus } from "../client.ts";
import { describeWarnings, type Grid, meansMissingData, readAligned } from "../reply.ts";
import type { PrometheusSettings } from "../settings.ts";
import { showTime } from "../summary.ts";
import type { Labels } from "./labels.ts";

/** In Unix seconds. `to - from` is a whole number of steps. */
export interface Range {
  from: number;
  to: number;
  step: number;
}

/** Has a point at every step of its range, so that the series of one range line up. Gaps and infinities are NaN. */
export interface LabelledSeries extends Series {
  labels: Labels;
}

export interface Sample {
  labels: Labels;
  value: number;
}

export const timeOf = (seconds: number): string => showTime(Math.round(seconds * SECOND_MS));

/** A diagnosis asks a hundred questions. All at once, they would crowd Prometheus, and their replies would hold up pages. */
const AT_ONCE = 4;
const turns = new Map<string, LimitFunction>();

const oneAtATime = pLimit(1);
const MANY_SERIES = 300;
const PAUSE_MS = 40;

/** Long replies that are gone through back to back would hold up each of the many small steps of sending a page. */
async function makeWay(): Promise<void> {
  await nextTurn();
  if (oneAtATime.pendingCount > 0) await sleep(PAUSE_MS);
}

function turnsAt({ url }: Reader["source"]): LimitFunction {
  const limit = turns.get(url) ?? pLimit(AT_ONCE);
  turns.set(url, limit);
  return limit;
}

const ask = (source: Reader["source"], form: Record<string, string>, context: ReadContext, grid?: Grid) =>
  turnsAt(source)(() =>
    askPrometheus(source, grid ? "query_range" : "query", form, context, (body) => readAligned({ body, grid })),
  );

/** A grouping lists every label that could name a subject. People are shown only those that its answer had. */
const tidied = (query: string, used: Set<string>) =>
  query.replace(
    /by \((cluster, [\w, ]+)\)/g,
    (_, labels: string) =>
      `by (${labels
        .split(", ")
        .filter((label) => used.has(label))
        .join(", ")})`,
  );

interface Extras {
  range?: Pick<Range, "from" | "to">;
  reading?: Reading;
  /** What the answer lacks. */
  gaps?: (string | false | undefined)[];
}

interface Options {
  /** Leaves out the series of other services. */
  only?: string;
  /** Replies by question, for readers that would otherwise each ask the same. */
  shared?: Map<string, ReturnType<typeof ask>>;
}

/** Asks one Prometheus during one tool call, and remembers what it asked as the evidence. */
export class Reader {
  readonly source: Named<PrometheusSettings>;
  /** Unix seconds. */
  readonly now: number;
  readonly redact: ReadContext["redact"];
  readonly #context: ReadContext;
  readonly #options: Options;
  readonly #asked = new Map<string, { answered: boolean; labels: Set<string> }>();
  #warnings = new Set<string>();

  constructor(source: Named<PrometheusSettings>, now: Date, context: ReadContext, options: Options = {}) {
    this.source = source;
    this.now = Math.floor(now.getTime() / SECOND_MS);
    this.redact = context.redact;
    this.#context = context;
    this.#options = options;
  }

  /** For questions about any service that are no part of the evidence. Their warnings still are. */
  aside(): Reader {
    const aside = new Reader(this.source, new Date(this.now * SECOND_MS), this.#context, {
      shared: this.#options.shared,
    });
    aside.#warnings = this.#warnings;
    return aside;
  }

  /** For one that builds on what another has read. */
  heed(other: Reader): void {
    for (const warning of other.#warnings) this.#warnings.add(warning);
  }

  /** Some answer so far has lacked a store's part, so what it does not show may still be there. */
  get isIncomplete(): boolean {
    return [...this.#warnings].some(meansMissingData);
  }

  /** Leaves out NaN and infinite values. */
  async instant(query: string, at = this.now): Promise<Sample[]> {
    const found = await this.#ask(query, { time: String(at) });
    return found.flatMap(({ labels, values: [value = Number.NaN] }) => (Number.isNaN(value) ? [] : { labels, value }));
  }

  async range(query: string, { from, to, step }: Range): Promise<LabelledSeries[]> {
    const times = Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => from + at * step);
    const form = { start: String(from), end: String(to), step: String(step) };
    const found = await this.#ask(query, form, { from, step, length: times.length });
    return found.map((series) => ({ ...series, times }));
  }

  /** An outcome whose evidence is the queries that gave results. */
  ok(lines: string[], { gaps = [], ...more }: Extras = {}): ToolOutcome {
    const query = [...this.#asked]
      .flatMap(([query, { answered, labels }]) => (answered ? tidied(query, labels) : []))
      .join("\n");
    const range = more.range && { from: timeOf(more.range.from), to: timeOf(more.range.to) };
    const partial = [...gaps, this.#warning()].filter(Boolean).join(" ") || undefined;
    const evidence = { text: lines.join("\n"), query, range, partial, reading: more.reading };
    return { status: "ok", evidence: this.isIncomplete ? ofPartialAnswer(evidence) : evidence };
  }

  /** With a warning, no series may mean that the store which holds them is down. */
  empty(what: string): ToolOutcome {
    const warning = this.#warning();
    const searched = `${what} on Prometheus "${this.source.id}"`;
    return this.isIncomplete
      ? { status: "failed", reason: `Found no ${searched}. ${warning}` }
      : { status: "empty", searched };
  }

  #warning(): string | undefined {
    return this.#warnings.size > 0 ? describeWarnings([...this.#warnings]) : undefined;
  }

  async #ask(query: string, form: Record<string, string>, grid?: Grid) {
    const { only, shared } = this.#options;
    const entry = this.#asked.get(query) ?? { answered: false, labels: new Set<string>() };
    this.#asked.set(query, entry);
    const key = JSON.stringify([query, form]);
    const replying = shared?.get(key) ?? ask(this.source, { query, ...form }, this.#context, grid);
    shared?.set(key, replying);
    const reply = await replying.catch((error: unknown) => {
      // Whoever asked first has stopped, which is no reason for this reader to.
      if (this.#context.signal.aborted || !shared) throw error;
      return ask(this.source, { query, ...form }, this.#context, grid);
    });
    // Thrown, so that no tool can take it for an empty result.
    if (reply.status === "failed") throw new Setback(reply);
    if (reply.data.length > MANY_SERIES) await oneAtATime(makeWay);
    for (const warning of reply.warnings) this.#warnings.add(warning);
    const found = reply.data.filter(({ labels }) => only === undefined || serviceOf(labels) === only);
    for (const { labels } of reply.data) for (const name in labels) entry.labels.add(name);
    entry.answered ||= found.length > 0;
    return found;
  }
}

/** The faults that a part of the data shows are real, but it rules nothing out, and shows nothing to have recovered. */
function ofPartialAnswer({ text, reading, ...evidence }: Evidence): Evidence {
  return {
    ...evidence,
    text: `Of the part of the data that could be read: ${text}`,
    missedSource: true,
    reading: reading && {
      ...reading,
      examined: undefined,
      levels: undefined,
      flows: reading.flows?.filter(({ certainty, measure }) => certainty > 0 && measure !== "traffic"),
    },
  };
}
