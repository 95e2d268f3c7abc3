import { type Logger, LogLevel, WebClient, type WebClientOptions } from "@slack/web-api";
import { z } from "zod";
import { type Attachment, ChannelError, type ChannelHost } from "../../core/chat/channel.ts";
import { faultOfStatus, parseAnswer } from "../kit/failures.ts";
import { createHttp } from "../kit/http.ts";
import { failureOf, PLATFORM } from "./failures.ts";
import type { SlackSettings } from "./settings.ts";

const identity = z.object({ user_id: z.string(), user: z.string() });
const fileInfo = z.object({ file: z.object({ url_private: z.url().optional() }) });

const ignore = () => {};

/** The SDK's own lines quote payloads and the socket's ticket. Whatever fails also reaches us as an error. */
export const silentLogger: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setName: ignore,
  setLevel: ignore,
  getLevel: () => LogLevel.ERROR,
};

export type Api = ReturnType<typeof createApi>;

export function createApi({ api_url, bot_token, proxy }: SlackSettings, { clock }: ChannelHost) {
  const http = createHttp({ platform: PLATFORM, proxy, clock });

  /** Left alone, the SDK posts again after a 500, sleeps through a 429, never times out and cannot be cancelled. */
  const clientOptions = (signal: AbortSignal): WebClientOptions => ({
    slackApiUrl: api_url,
    logger: silentLogger,
    retryConfig: { retries: 0 },
    async fetch(url, { headers, body } = {}) {
      const { ok, status, json, retryAfterMs } = await http.request(String(url), { headers, body, signal });
      if (ok) return Response.json(json ?? {});
      const remedy = status < 429 ? "; check api_url and any proxy" : "";
      throw new ChannelError(faultOfStatus(status), `Slack answered HTTP ${status}${remedy}.`, { retryAfterMs });
    },
  });

  async function call<T>(schema: z.ZodType<T>, signal: AbortSignal, ask: (slack: WebClient) => Promise<unknown>) {
    const answer = await ask(new WebClient(bot_token, clientOptions(signal))).catch((error) => {
      throw failureOf(error, "bot_token");
    });
    return parseAnswer(PLATFORM, schema, answer);
  }

  function isSlacks(url: string): boolean {
    const [file, api] = [new URL(url), new URL(api_url)];
    return file.protocol === api.protocol && `.${file.host}`.endsWith(`.${api.host}`);
  }

  return {
    call,
    clientOptions,
    me: (signal: AbortSignal) => call(identity, signal, (slack) => slack.auth.test()),

    async download({ handle }: Attachment, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
      const { url_private } = (await call(fileInfo, signal, (slack) => slack.files.info({ file: handle }))).file;
      // A file shared from a drive has that drive's address, which must not be sent the token.
      if (!url_private || !isSlacks(url_private)) {
        throw new ChannelError("rejected", "The file is not stored in Slack; upload the file itself.");
      }
      return http.download(url_private, maxBytes, { headers: { authorization: `Bearer ${bot_token}` }, signal });
    },
  };
}
