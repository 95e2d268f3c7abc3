import {
  DiscordAPIError,
  HTTPError,
  RateLimitError,
  REST,
  type RESTOptions,
  type RequestData,
  type RouteLike,
} from "@discordjs/rest";
import { RESTJSONErrorCodes as Code } from "discord-api-types/v10";
import type { z } from "zod";
import { ChannelError, type ChannelHost } from "../../core/chat/channel.ts";
import { withSignal } from "../../core/util/abort.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { faultOfStatus, networkFailure, parseAnswer } from "../kit/failures.ts";
import { createHttp, type Http, type HttpRequest } from "../kit/http.ts";
import type { DiscordSettings } from "./settings.ts";

export const PLATFORM = "Discord";

const OPEN_DIRECT_MESSAGES = "the person must share a server with the bot and allow its direct messages";
const REMEDIES: Record<string, string> = {
  [Code.UnknownChannel]: "check the chat's id",
  [Code.MissingAccess]: "invite the bot and let it view the channel",
  [Code.MissingPermissions]: "give the bot's role the permissions on its set-up page",
  [Code.CannotSendMessagesToThisUser]: OPEN_DIRECT_MESSAGES,
  50278: OPEN_DIRECT_MESSAGES,
  [Code.MessageWasBlockedByAutomaticModeration]: "exempt the bot's role from AutoMod",
};

/** The codes that no retry mends, beside those that have a remedy. */
const FINAL: unknown[] = [
  Code.UnknownMessage,
  Code.UnknownUser,
  Code.RequestEntityTooLarge,
  Code.CannotSendAnEmptyMessage,
  Code.InvalidFormBodyOrContentType,
  Code.InvalidActionOnArchivedThread,
  Code.ThreadLocked,
];

export const tokenRefused = (): ChannelError =>
  new ChannelError("credentials", "Discord refused the token; reset it on the app's Bot page and set it as token.");

export type Api = ReturnType<typeof createApi>;
type Request = RequestData & { signal: AbortSignal };

export function createApi({ api_url, token, proxy }: DiscordSettings, { clock }: ChannelHost) {
  const http = createHttp({ platform: PLATFORM, proxy, clock });
  const rest = new REST({
    api: api_url,
    makeRequest: through(http),
    // Left alone, the SDK posts again after a 5xx and sits out rate limits in silence.
    retries: 0,
    rejectOnRateLimit: () => true,
  });

  const call =
    (method: "get" | "post" | "patch") =>
    async <T>(route: RouteLike, schema: z.ZodType<T>, request: Request): Promise<T> => {
      // The SDK never removes its listener, so it gets a signal that ends with the call.
      const answer = await withSignal([request.signal], (signal) =>
        rest[method](route, {
          ...request,
          // The SDK would forget a token of its own at the first 401.
          auth: false,
          headers: { Authorization: `Bot ${token}` },
          signal,
        }),
      ).catch((error) => Promise.reject(classify(error)));
      return parseAnswer(PLATFORM, schema, answer);
    };

  return { get: call("get"), post: call("post"), patch: call("patch"), download: http.download };
}

/** The SDK's own transport takes no proxy of ours, and its timeout does not cover the answer's body. */
function through(http: Http): RESTOptions["makeRequest"] {
  return async (url, init) => {
    const { status, headers, json = {} } = await http.request(url, init as HttpRequest);
    const answer = new Response(status === 204 ? null : JSON.stringify(json), { status, headers });
    answer.headers.set("content-type", status === 204 ? "text/plain" : "application/json");
    return answer as Awaited<ReturnType<RESTOptions["makeRequest"]>>;
  };
}

/** The SDK's errors hold the request and its URL, which may hold a token, so none is kept as a cause. */
function classify(error: unknown): ChannelError {
  if (error instanceof RateLimitError) {
    return new ChannelError("rate_limited", "Discord asks for a pause.", { retryAfterMs: Math.ceil(error.retryAfter) });
  }
  if (error instanceof HTTPError) {
    return new ChannelError(faultOfStatus(error.status), `Discord answered ${error.status}.`);
  }
  if (!(error instanceof DiscordAPIError)) return networkFailure(PLATFORM, error);
  if (error.status === 401) return tokenRefused();

  const { status, code, message } = error;
  if (!code) return new ChannelError(faultOfStatus(status), `Discord answered ${status}; check api_url and any proxy.`);
  const remedy = REMEDIES[code] ? `; ${REMEDIES[code]}` : "";
  const isMarkup = code === Code.InvalidFormBodyOrContentType && /embeds|components/.test(message);
  const fault = isMarkup ? "markup" : remedy || FINAL.includes(code) ? "rejected" : faultOfStatus(status);
  const said = `Discord answered ${status} (${code} ${clip(oneLine(message), 200)})${remedy}.`;
  return new ChannelError(fault, said, { code });
}
