import type { z } from "zod";
import { ChannelError, type ChannelFault } from "../../core/chat/channel.ts";
import { type Clock, DAY_MS, SECOND_MS } from "../../core/util/clock.ts";

const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT|UND_ERR_PRX_TLS)$/;
const TLS_REFUSED = /CERT|^UNABLE_TO_VERIFY|^ERR_SSL_WRONG_VERSION/;

type Cause = Error & { code?: unknown; syscall?: unknown };

function causesOf(error: unknown): Cause[] {
  if (!(error instanceof Error)) return [];
  return [error, ...causesOf(error instanceof AggregateError ? error.errors[0] : error.cause)];
}

/**
 * Classifies what `fetch`, a socket or an SDK threw when no answer came. Only the error's code is kept, because
 * its message and its causes may quote a URL or a header that holds a secret.
 */
export function networkFailure(platform: string, error: unknown): ChannelError {
  if (error instanceof ChannelError) return error;
  const causes = causesOf(error);
  const unreachable = (reason: string, remedy: string) =>
    new ChannelError("unavailable", `${platform} cannot be reached (${reason}); ${remedy}.`);

  for (const { code, syscall, message } of causes) {
    const proxyStatus = message.match(/^Proxy response \((\d+)\)/)?.[1];
    if (proxyStatus) return unreachable(`the proxy answered ${proxyStatus}`, "check the proxy setting");
    if (message === "bad port") return unreachable("HTTP clients refuse its port", "move it to another port");
    if (typeof code !== "string") continue;
    if (TLS_REFUSED.test(code)) return unreachable(code, "check its certificate, or set NODE_EXTRA_CA_CERTS");
    if (syscall === "connect" || NEVER_CONNECTED.test(code)) return unreachable(code, "check its URL and the network");
  }
  const deepest = causes.findLast(({ code }) => typeof code === "string");
  return new ChannelError(
    "unknown",
    `${platform} gave no answer (${deepest?.code ?? causes[0]?.name ?? "no reason"}).`,
  );
}

/** What an HTTP status means where the platform's own error code says no more. Only a known code is final. */
export function faultOfStatus(status: number): ChannelFault {
  if (status === 401) return "credentials";
  if (status === 429) return "rate_limited";
  if (status === 408 || status === 503) return "unavailable";
  return status >= 500 ? "unknown" : "unrecognised";
}

/** Reads a `Retry-After` header, which holds either seconds or a date. */
export function parseRetryAfter(header: string | null | undefined, clock: Clock): number | undefined {
  if (!header?.trim()) return undefined;
  const seconds = Number(header);
  const ms = Number.isNaN(seconds) ? Date.parse(header) - clock.now().getTime() : seconds * SECOND_MS;
  return Number.isFinite(ms) ? Math.min(Math.max(0, Math.ceil(ms)), DAY_MS) : undefined;
}

/** Parses a successful answer. A strange one, such as a proxy's login page, leaves the outcome unknown. */
export function parseAnswer<T>(platform: string, schema: z.ZodType<T>, answer: unknown): T {
  const parsed = schema.safeParse(answer);
  if (parsed.success) return parsed.data;
  const place = parsed.error.issues[0]?.path.join(".") || "the body";
  throw new ChannelError("unknown", `${platform} gave an unexpected answer (at ${place}); check its URL.`);
}

/** For a step before the send itself: however it ends, nothing was posted. */
export function nothingPosted(error: unknown): never {
  throw error instanceof ChannelError && error.fault === "unknown"
    ? new ChannelError("unavailable", error.message)
    : error;
}
