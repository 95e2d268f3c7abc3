import { z } from "zod";
import { type CallerFault, failure, faultOfStatus, type ToolOutcome } from "../../core/tools/tool.ts";
import { TimedOut } from "../../core/util/abort.ts";
import { formatDuration } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import { parseJson } from "../../core/util/json.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { MAX_REPLY_MIB, readReply } from "./http.ts";
import type { ReadContext } from "./settings.ts";

/** Ends a tool that is several requests deep. `orSetback` makes it the outcome. */
export class Setback extends Error {
  readonly outcome: Extract<ToolOutcome, { status: "failed" | "unknown" }>;

  constructor(outcome: Setback["outcome"]) {
    super(outcome.reason);
    this.outcome = outcome;
  }
}

export const cannot = (reason: string, tryInstead?: string, fault?: CallerFault): Setback =>
  new Setback(failure(reason, tryInstead, fault));

export const orSetback = <Result>(work: Promise<Result>): Promise<Result | Setback> =>
  work.catch((error: unknown) => {
    if (error instanceof Setback) return error;
    throw error;
  });

export async function outcomeOf(work: () => Promise<ToolOutcome>): Promise<ToolOutcome> {
  const result = await orSetback(work());
  return result instanceof Setback ? result.outcome : result;
}

export interface Change {
  method: "POST" | "PATCH";
  headers: { "content-type": string };
  body: string;
}

export const change = (method: Change["method"], json: unknown, type = "application/json"): Change => ({
  method,
  headers: { "content-type": type },
  body: JSON.stringify(json),
});

export const withQuery = (path: string, query: Record<string, string | number | undefined>): string => {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value ? [[name, `${value}`] satisfies [string, string]] : [],
  );
  return `${path}?${new URLSearchParams(given)}`;
};

interface Endpoint {
  product: string;
  source: { id: string; timeout: number };
  send(path: string, init: Partial<Change> & { signal: AbortSignal }): Promise<Response>;
  /** The server's own account of a refusal, where its `message` is not fit to show. */
  explain?(status: number, json: unknown): string | undefined;
}

/** These come before any byte of the request is sent. */
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|Connect Timeout|certificate/;

const refusalBody = z.object({ message: z.unknown().optional(), error: z.unknown().optional() });

export type RestApi = ReturnType<typeof restApi>;

/** A JSON API for the length of one tool call. Whatever goes wrong is thrown as a `Setback`. */
export function restApi({ product, source, send, explain }: Endpoint, { signal, redact }: ReadContext) {
  const name = `${product} "${source.id}"`;
  const checkSource = `Check that it is up, and the address under [sources.${source.id}].`;
  const trouble = (reason: string, mayHaveWritten: unknown, tryInstead = checkSource, fault?: CallerFault) =>
    mayHaveWritten ? new Setback({ status: "unknown", reason }) : cannot(reason, tryInstead, fault);

  async function exchange(path: string, write?: Change) {
    try {
      return await readReply(source.timeout, signal, (within) => send(path, { ...write, signal: within }));
    } catch (error) {
      if (!write) signal.throwIfAborted();
      if (error instanceof TimedOut)
        throw trouble(`${name} did not answer within ${formatDuration(source.timeout)}.`, write);
      const cause = describeError(error);
      throw trouble(`The connection to ${name} failed: ${cause}.`, write && !NEVER_CONNECTED.test(cause));
    }
  }

  function refusal(path: string, status: number, json: unknown, write?: Change): Setback {
    const { message, error } = refusalBody.safeParse(json).data ?? {};
    const said = redact(explain?.(status, json) ?? message ?? error ?? "no reason given");
    const words = clip(oneLine(typeof said === "string" ? said : JSON.stringify(said)), 400);
    const reason = `${name} answered HTTP ${status} for ${path.split("?")[0]}: ${words}.`;
    if (status === 429 || /rate limit/i.test(words)) return cannot(reason, "Try again in a few minutes.");
    if (status >= 500 || status < 400) return trouble(reason, write && status >= 500);
    const remedy = [401, 403].includes(status)
      ? `Check the credentials under [sources.${source.id}] and what they are allowed to do.`
      : "Check the names that were asked for, and that the source's credentials can see them.";
    return cannot(reason, remedy, faultOfStatus(status));
  }

  async function text(path: string, write?: Change): Promise<string> {
    const { status, body } = await exchange(path, write);
    if (status >= 300) throw refusal(path, status, parseJson(body ?? ""), write);
    if (body !== undefined) return body;
    throw trouble(`The answer of ${name} is over ${MAX_REPLY_MIB} MiB.`, write, "Ask for less.", "request");
  }

  async function json<Reply>(path: string, schema: z.ZodType<Reply>, write?: Change): Promise<Reply> {
    const reply = schema.safeParse(parseJson(await text(path, write)));
    if (reply.success) return reply.data;
    const where = reply.error.issues[0]?.path.join(".") || "the top";
    throw trouble(`The answer of ${name} is not what its API gives (at ${where}).`, write);
  }

  return { name, text, json };
}
