import { z } from "zod";
import { faultOfStatus } from "../../../core/tools/tool.ts";
import { TimedOut } from "../../../core/util/abort.ts";
import { formatDuration } from "../../../core/util/clock.ts";
import { chunked } from "../../../core/util/collections.ts";
import { describeError } from "../../../core/util/errors.ts";
import { parseJson } from "../../../core/util/json.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { fetchFrom, type HttpSettings, MAX_REPLY_MIB, readReply } from "../../clients/http.ts";
import type { Named, ReadContext } from "../../clients/settings.ts";
import { SourceFailure } from "./survey.ts";

export interface Reply {
  status: number;
  body: string;
}

const errorReply = z.object({
  error: z.union([
    z.string(),
    z.object({ message: z.string() }).transform(({ message }) => message),
    z
      .object({ reason: z.string(), root_cause: z.array(z.object({ reason: z.string() })).default([]) })
      .transform(({ reason, root_cause }) => root_cause[0]?.reason ?? reason),
  ]),
});

/** A log or trace server, for the length of one tool call. Whatever goes wrong is thrown as a `SourceFailure`. */
export class Remote {
  readonly name: string;
  readonly redact: ReadContext["redact"];
  readonly #source: Named<HttpSettings>;
  readonly #signal: AbortSignal;

  constructor(product: string, source: Named<HttpSettings>, { signal, redact }: ReadContext) {
    this.name = `${product} "${source.id}"`;
    this.redact = redact;
    this.#source = source;
    this.#signal = signal;
  }

  /** A GET, or a POST of `json`. */
  async send(path: string, query: Record<string, string> = {}, json?: unknown): Promise<Reply> {
    const { id, timeout } = this.#source;
    let reply: { status: number; body?: string };
    try {
      const init = { method: json ? "POST" : "GET", json };
      reply = await readReply(timeout, this.#signal, (signal) =>
        fetchFrom(this.#source, `${path}?${new URLSearchParams(query)}`, { ...init, signal }),
      );
    } catch (error) {
      throw new SourceFailure(
        error instanceof TimedOut || this.#signal.aborted
          ? `${this.name} did not answer in time (${formatDuration(timeout)} a request). Ask for one service or less time.`
          : `The connection to ${this.name} failed: ${describeError(error)}. Check that it runs at sources.${id}.url.`,
      );
    }
    if (reply.body !== undefined) return { status: reply.status, body: reply.body };
    throw new SourceFailure(
      `${this.name} sent over ${MAX_REPLY_MIB} MiB. Ask for one service or less time.`,
      "request",
    );
  }

  /** `parse` gives undefined for a body that is not as the API's. For one that can be large, it is `offThread`. */
  async read<Shape>({ status, body }: Reply, parse: (body: string) => Promise<Shape | undefined>): Promise<Shape> {
    const parsed = status === 200 ? await parse(body) : undefined;
    if (parsed !== undefined) return parsed;
    const table = `sources.${this.#source.id}`;
    if (status === 401 || status === 403)
      throw new SourceFailure(`${this.name} refused access (HTTP ${status}). Check the credentials under [${table}].`);
    if (status < 400)
      throw new SourceFailure(`${this.name} answered HTTP ${status}, but not as its API does. Check ${table}.url.`);
    const said = /^\s*</.test(body) ? "an HTML page" : (errorReply.safeParse(parseJson(body)).data?.error ?? body);
    const reason = `${this.name} answered HTTP ${status}: ${clip(oneLine(this.redact(said)), 400)}.`;
    throw new SourceFailure(reason, faultOfStatus(status));
  }

  async ask<Shape>(schema: z.ZodType<Shape>, ...request: Parameters<Remote["send"]>): Promise<Shape> {
    return this.read(await this.send(...request), async (body) => schema.safeParse(parseJson(body)).data);
  }
}

const REQUESTS_AT_ONCE = 4;

/** No store answers for many services or traces in one request, and none should be flooded. */
export async function fewAtATime<Item, Result>(items: Item[], ask: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const some of chunked(items, REQUESTS_AT_ONCE)) results.push(...(await Promise.all(some.map(ask))));
  return results;
}
