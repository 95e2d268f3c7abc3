import { unescape as percentDecode } from "node:querystring";
import { ChannelError } from "../../core/chat/channel.ts";
import { readUpTo } from "../../core/net/bodies.ts";
import { plainRequest } from "../../core/net/plain-request.ts";
import { TimedOut, withTimeout } from "../../core/util/abort.ts";
import { type Clock, SECOND_MS } from "../../core/util/clock.ts";
import { parseJson } from "../../core/util/json.ts";
import { faultOfStatus, networkFailure, parseRetryAfter } from "./failures.ts";
import { proxyDispatcher } from "./proxy.ts";

const TIMEOUT_MS = 30 * SECOND_MS;
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;

export interface HttpRequest {
  /** Default: POST with a body, GET without. */
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  headers?: Record<string, string>;
  json?: unknown;
  body?: string | FormData | URLSearchParams;
  signal: AbortSignal;
  /** For the whole exchange. Default: 30 s. */
  timeoutMs?: number;
}

export interface HttpAnswer {
  ok: boolean;
  status: number;
  headers: Headers;
  /** Undefined where the body is not JSON. */
  json: unknown;
  retryAfterMs: number | undefined;
}

/** One attempt a call, and no redirects, which would carry credentials elsewhere. Throws only `ChannelError`s. */
export interface Http {
  /** Resolves with any status, since each platform words its errors in its own way. */
  request(url: string, request: HttpRequest): Promise<HttpAnswer>;
  /** Resolves only with a whole file of at most `maxBytes`. */
  download(url: string, maxBytes: number, request: HttpRequest): Promise<Buffer>;
}

export interface HttpOptions {
  /** The other party as error messages name it, such as "Slack". */
  platform: string;
  proxy: string | undefined;
  clock: Clock;
}

export function createHttp({ platform, proxy, clock }: HttpOptions): Http {
  let loadingDispatcher: ReturnType<typeof proxyDispatcher> | undefined;

  async function exchange(url: string, request: HttpRequest, maxBytes: number) {
    const { timeoutMs = TIMEOUT_MS } = request;
    try {
      loadingDispatcher ??= proxyDispatcher(proxy);
      const dispatcher = await loadingDispatcher;
      const { target, ...prepared } = await prepare(url, request);
      if (request.signal.aborted) throw new ChannelError("unavailable", `The call to ${platform} was cancelled.`);
      return await withTimeout(timeoutMs, request.signal, async (signal) => {
        const { status, headers, body } = await plainRequest(target, { ...prepared, dispatcher, signal });
        const retryAfterMs = parseRetryAfter(headers.get("retry-after"), clock);
        const ok = status >= 200 && status < 300;
        const read = await readUpTo(maxBytes, body);
        return { ok, status, headers, retryAfterMs, bytes: read.truncated ? undefined : read.body };
      });
    } catch (error) {
      if (error instanceof TimedOut) throw new ChannelError("unknown", `${platform} gave no answer in time.`);
      throw networkFailure(platform, error);
    }
  }

  return {
    async request(url, request) {
      const { bytes, ...answer } = await exchange(url, request, MAX_ANSWER_BYTES);
      return { ...answer, json: bytes?.length ? parseJson(bytes.toString()) : undefined };
    },

    async download(url, maxBytes, request) {
      const { ok, status, retryAfterMs, bytes } = await exchange(url, request, maxBytes);
      if (!ok) {
        const message = `${platform} answered ${status} when asked for the file.`;
        const fault = faultOfStatus(status);
        throw new ChannelError(fault === "unrecognised" ? "rejected" : fault, message, { retryAfterMs });
      }
      if (!bytes) throw new ChannelError("rejected", `The file is over ${maxBytes} bytes; send a smaller one.`);
      return bytes;
    },
  };
}

async function prepare(url: string, request: HttpRequest) {
  const target = new URL(url);
  const headers = new Headers(request.headers);
  if (target.username || target.password) {
    const credentials = Buffer.from(percentDecode(`${target.username}:${target.password}`));
    headers.set("authorization", `Basic ${credentials.toString("base64")}`);
    target.username = "";
    target.password = "";
  }
  const { body, type } = await encode(request);
  if (type && !headers.has("content-type")) headers.set("content-type", type);
  return { target, headers, body, method: request.method ?? (body === undefined ? "GET" : "POST") };
}

async function encode({ json, body }: HttpRequest) {
  if (json !== undefined) return { body: JSON.stringify(json), type: "application/json" };
  if (typeof body !== "object") return { body };
  // undici does not know Node's FormData, so Node encodes it.
  const encoded = new Response(body);
  return { body: Buffer.from(await encoded.arrayBuffer()), type: encoded.headers.get("content-type") };
}
