import { type Failure, failure } from "../../../../core/tools/tool.ts";
import { TimedOut } from "../../../../core/util/abort.ts";
import { formatDuration } from "../../../../core/util/clock.ts";
import { describeError } from "../../../../core/util/errors.ts";
import { parseJson } from "../../../../core/util/json.ts";
import { clip, oneLine } from "../../../../core/util/text.ts";
import { fetchFrom, MAX_REPLY_MIB, readReply } from "../../../clients/http.ts";
import type { Named, ReadContext } from "../../../clients/settings.ts";
import { errorReply, type Success } from "./reply.ts";
import type { PrometheusSettings } from "./settings.ts";
import { HOW_TO_NARROW } from "./summary.ts";

type Source = Named<PrometheusSettings>;

/**
 * Prometheus ignores these. Without them VictoriaMetrics moves a range's times to suit its cache, answers for 30 seconds
 * ago, and shows a series that has stopped for as long as a step lasts.
 */
const AS_PROMETHEUS_DOES = { nocache: "1", max_lookback: "5m" };
/** In Prometheus's words, and in those of VictoriaMetrics, which names the flag that sets the limit. */
const TOO_MUCH = /too many samples|-search\.max(Samples|Unique|Points|Query|Memory|Series)|not enough memory/;
/** A VictoriaMetrics cluster may say this with the status that it gives to a mistaken query. */
const STORAGE_DOWN = /from vmstorage nodes/;

/** `read` makes a result of the reply, on another thread. Throws only when `signal` aborts. No message holds credentials. */
export async function askPrometheus<Data>(
  source: Source,
  endpoint: "query" | "query_range",
  form: Record<string, string>,
  { signal, redact }: ReadContext,
  read: (body: string) => Promise<Success<Data> | undefined>,
): Promise<Success<Data> | Failure> {
  const sent = new URLSearchParams({ ...form, ...AS_PROMETHEUS_DOES, timeout: String(source.timeout / 1000) });
  // Packing and unpacking a diagnosis's hundred replies takes longer than sending them, and on the main thread.
  const headers = { "accept-encoding": "identity", ...source.headers };
  try {
    const { status, body } = await readReply(source.timeout, signal, (within) =>
      fetchFrom({ ...source, headers }, `/api/v1/${endpoint}`, { method: "POST", body: sent, signal: within }),
    );
    if (body === undefined)
      return failure(`The result is over ${MAX_REPLY_MIB} MiB, too large to count or rank.`, HOW_TO_NARROW, "request");
    const success = status < 300 && (await read(body));
    if (!success) return explainFailure(source, status, body, redact);
    return { ...success, warnings: redact(success.warnings), infos: redact(success.infos) };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof TimedOut) {
      return failure(
        `Prometheus "${source.id}" did not answer within ${formatDuration(source.timeout)}.`,
        `Ask for a shorter range or fewer series, or raise sources.${source.id}.timeout.`,
      );
    }
    return failure(
      `The connection to Prometheus "${source.id}" at ${new URL(source.url).origin} failed: ${describeError(error)}`,
      `Check that it is running and that sources.${source.id}.url is right.`,
    );
  }
}

function explainFailure({ id }: Source, status: number, body: string, redact: ReadContext["redact"]): Failure {
  const name = `Prometheus "${id}"`;
  const checkUrl = `Check that sources.${id}.url leads to the Prometheus API, with no login page before it.`;
  if (status === 401 || status === 403) {
    return failure(
      `${name} refused access (HTTP ${status}).`,
      `Check the token, or the username and password, under [sources.${id}].`,
    );
  }
  if (status >= 300 && status < 400) return failure(`${name} answered with a redirect (HTTP ${status}).`, checkUrl);

  const isBusy = status >= 500 || status === 429;
  const tryLater = "It, or a proxy before it, is down or overloaded. Try again shortly, or ask for less.";
  const refusal = errorReply.safeParse(parseJson(body)).data;
  if (refusal) {
    const reason = `${name} could not run the query: ${clip(redact(refusal.error), 1000)}`;
    if (refusal.errorType === "timeout" || TOO_MUCH.test(refusal.error))
      return failure(reason, HOW_TO_NARROW, "request");
    if (isBusy || STORAGE_DOWN.test(refusal.error)) return failure(reason, tryLater);
    return failure(reason, "Correct the PromQL and try again.", "arguments");
  }
  const content = /^\s*</.test(body) ? "an HTML page" : JSON.stringify(clip(oneLine(redact(body)), 200));
  return failure(`${name} answered HTTP ${status} with ${content}, not a query result.`, isBusy ? tryLater : checkUrl);
}
