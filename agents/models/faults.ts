import { z } from "zod";
import { isTable } from "../../core/config/table.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import { cleanText, clip, oneLine } from "../../core/util/text.ts";
import { ModelError, type ModelFault } from "./model.ts";
import type { Target } from "./protocol.ts";

const OVERFLOW =
  /context[ _](length|window|size|limit)|maximum (context|prompt|model) length|(prompt|input|request)\b(?![[.]).{0,20}too (long|large)|range of input length|input token count|model token limit|prompt exceeds max length|reduce the length|max_new_tokens|(prompt|输入|上下文).{0,8}(超长|过长|超[出过])/i;
const NO_CREDIT = /insufficient[ _](quota|balance|credits)|credit balance|arrearage|余额不足|欠费/i;
const BAD_KEY = /authentication_error|api[ _-]?key.{0,12}(invalid|not valid)|(invalid|incorrect)[ _](x-)?api[ _-]?key/i;
const RATE_LIMIT = /rate[ _]?limit|too many requests|throttl/i;
const NO_MEMORY = /requires more system memory|out of memory/i;
const LACKS_MEMORY: [cause: string, remedy: string] = [
  "the server has too little memory",
  "Lower context_window, or use a smaller model.",
];

/** What both SDKs put on their errors. An error sent inside a stream has a body and no status. */
const vendorError = z.object({
  status: z.number().optional(),
  headers: z.instanceof(Headers).optional().catch(undefined),
  error: z.unknown().optional(),
});

const DEEPEST_WRAPPING = 6;

/** Vendors and proxies wrap an error in objects and arrays, each in their own way. */
function unwrapped(body: unknown, depth = 0): { message?: string; code?: unknown } {
  if (typeof body === "string") return { message: body };
  if (depth > DEEPEST_WRAPPING) return {};
  if (Array.isArray(body)) return unwrapped(body[0], depth + 1);
  if (!isTable(body)) return {};
  const isWrapper = typeof body.error === "object" && body.error !== null;
  const message = [body.message, body.msg].find((words) => typeof words === "string");
  return message && !isWrapper ? { message, code: body.code } : unwrapped(body.error ?? body.detail, depth + 1);
}

/** For an error that a stream holds where the SDK does not look for one. */
export const errorInStream = (body: unknown): Error => Object.assign(new Error(JSON.stringify(body)), { error: body });

const statusCode = z.int().min(400).max(599);

export function modelError(target: Target, fault: ModelFault, cause: string, remedy: string, retryAfterMs?: number) {
  return new ModelError(fault, `Model profile "${target.id}": ${cause}. ${remedy}`, retryAfterMs);
}

/** Turns whatever an SDK threw into a fault that tells the caller what to do next. */
export function classifyFailure(target: Target, error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  const { headers, error: body, ...thrown } = vendorError.safeParse(error).data ?? {};
  const { message = describeError(error), code } = unwrapped(body);
  const status = thrown.status ?? statusCode.safeParse(code).data;
  const words = `${message} ${JSON.stringify(body ?? "")}`;
  const fault = faultOf(status, words);
  const [cause, remedy] = NO_MEMORY.test(words) ? LACKS_MEMORY : explain(fault, status);
  const detail = `${status ? `HTTP ${status}: ` : ""}${clip(oneLine(cleanText(withoutSecrets(target, message))), 400)}`;
  const failure = modelError(target, fault, `${cause} (${detail})`, remedy, retryAfterMs(headers, words));
  if (status || body) failure.refusal = { status, words };
  return failure;
}

function faultOf(status: number | undefined, words: string): ModelFault {
  if (status === 401 || status === 402 || status === 403 || NO_CREDIT.test(words)) return "credentials";
  // Before overflow, because limits on tokens a minute are also worded as "request too large".
  if (status === 429) return "rate_limited";
  if (status === 413 || OVERFLOW.test(words)) return "overflow";
  if (RATE_LIMIT.test(words)) return "rate_limited";
  if (BAD_KEY.test(words)) return "credentials";
  if (status === undefined)
    return /invalid_(request_error|prompt|image)|_policy/.test(words) ? "bad_request" : "unavailable";
  return status >= 500 || status === 408 || status === 409 ? "unavailable" : "bad_request";
}

function explain(fault: ModelFault, status: number | undefined): [cause: string, remedy: string] {
  switch (fault) {
    case "credentials":
      return ["the vendor refused the key", "Check api_key and the account's credit."];
    case "rate_limited":
      return ["the vendor is limiting requests", "Try again shortly, or add fallback_profiles."];
    case "overflow":
      return [
        "the conversation is too long for the model",
        "Use /compact or /new, and check that context_window is not set too high.",
      ];
    case "unavailable":
      return ["the vendor is unavailable", "Try again; if it lasts, check base_url and the vendor's status."];
    case "bad_request":
      return status && (status < 400 || status === 404 || status === 405)
        ? ["the model was not found at that address", "Check model_id and base_url."]
        : [
            "the vendor refused our request",
            "Check model_id, extra_params and the supports_* keys, or start afresh with /new.",
          ];
  }
}

/** Vendors and proxies quote the key that they refuse. */
function withoutSecrets({ profile }: Target, message: string): string {
  return [profile.api_key ?? "", ...Object.values(profile.headers)]
    .filter((secret) => secret.length >= 6)
    .reduce((masked, secret) => masked.replaceAll(secret, "[redacted]"), message);
}

/** Gemini gives the wait in the error's details. */
function retryAfterMs(headers: Headers | undefined, words: string): number | undefined {
  const after = headers?.get("retry-after") ?? /"retryDelay":"([\d.]+)s"/.exec(words)?.[1] ?? "";
  const ms = Number(headers?.get("retry-after-ms")) || Number(after) * SECOND_MS || Date.parse(after) - Date.now();
  return ms > 0 ? ms : undefined;
}
