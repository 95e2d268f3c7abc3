import { SECOND_MS } from "../../../../core/clock.ts";
import type { Reading } from "../../../../core/signs.ts";
import { clip } from "../../../../core/text.ts";
import type { ToolOutcome } from "../../../../core/tool.ts";
import type { Series } from "../../../analysis/series.ts";
import type { Named, ReadContext } from "../../source.ts";
import { askPrometheus } from "../client.ts";
import type { Series as RawSeries } from "../reply.ts";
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

/** Carries a failed query's outcome out of a tool, so that no tool can take it for an empty result. */
export class QueryFailure extends Error {
  readonly outcome: Extract<ToolOutcome, { status: "failed" }>;

  constructor(outcome: QueryFailure["outcome"]) {
    super(outcome.reason);
    this.outcome = outcome;
  }
}

export const timeOf = (seconds: number): string => showTime(Math.round(seconds * SECOND_MS));

/** Asks one Prometheus during one tool call, and remembers what it asked as the evidence. */
export class Reader {
  readonly source: Named<PrometheusSettings>;
  /** Unix seconds. */
  readonly now: number;
  readonly redact: ReadContext["redact"];
  readonly #context: ReadContext;
  readonly #asked = new Map<string, { answered: boolean }>();
  readonly #warnings = new Set<string>();

  constructor(source: Named<PrometheusSettings>, now: Date, context: ReadContext) {
    this.source = source;
    this.now = Math.floor(now.getTime() / SECOND_MS);
    this.redact = context.redact;
    this.#context = context;
  }

  /** For questions that are no part of the evidence. */
  aside(): Reader {
    return new Reader(this.source, new Date(this.now * SECOND_MS), this.#context);
  }

  /** Leaves out NaN and infinite values. */
  async instant(query: string, at = this.now): Promise<Sample[]> {
    const found = await this.#ask("query", query, { time: String(at) });
    return found
      .map(({ labels, points }) => ({ labels, value: points.at(-1)?.value ?? Number.NaN }))
      .filter(({ value }) => Number.isFinite(value));
  }

  async range(query: string, { from, to, step }: Range): Promise<LabelledSeries[]> {
    const found = await this.#ask("query_range", query, { start: String(from), end: String(to), step: String(step) });
    const times = Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => from + at * step);
    return found.map(({ labels, points }) => {
      const values = times.map(() => Number.NaN);
      for (const { timeMs, value } of points) {
        const at = Math.round((timeMs / SECOND_MS - from) / step);
        if (Number.isFinite(value) && at in values) values[at] = value;
      }
      return { labels, times, values };
    });
  }

  /** An outcome whose evidence is the queries that gave results. */
  ok(
    text: string,
    more: { range?: Pick<Range, "from" | "to">; reading?: Reading; partial?: string } = {},
  ): ToolOutcome {
    const query = [...this.#asked].flatMap(([query, { answered }]) => (answered ? [query] : [])).join("\n");
    const range = more.range && { from: timeOf(more.range.from), to: timeOf(more.range.to) };
    const partial = [more.partial, this.#warning()].filter(Boolean).join(" ") || undefined;
    return { status: "ok", evidence: { text, query, range, partial, reading: more.reading } };
  }

  /** With a warning, no series may mean that the store which holds them is down. */
  empty(what: string): ToolOutcome {
    const warning = this.#warning();
    const searched = `${what} on Prometheus "${this.source.id}"`;
    return warning ? { status: "failed", reason: `Found no ${searched}. ${warning}` } : { status: "empty", searched };
  }

  #warning(): string | undefined {
    if (this.#warnings.size === 0) return undefined;
    return `Prometheus warns that this may be incomplete: ${clip([...this.#warnings].join("; "), 1000)}`;
  }

  async #ask(endpoint: "query" | "query_range", query: string, form: Record<string, string>): Promise<RawSeries[]> {
    const entry = this.#asked.get(query) ?? { answered: false };
    this.#asked.set(query, entry);
    const reply = await askPrometheus(this.source, endpoint, { query, ...form }, this.#context);
    if (reply.status === "failed") throw new QueryFailure(reply);
    for (const warning of reply.warnings) this.#warnings.add(warning);
    const { data } = reply;
    if (data.resultType === "string") return [];
    const found = data.resultType === "scalar" ? [{ labels: {}, points: [data.result] }] : data.result;
    entry.answered ||= found.length > 0;
    return found;
  }
}
