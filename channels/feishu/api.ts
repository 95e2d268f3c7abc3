import { z } from "zod";
import { ChannelError, type ChannelHost, hasCode, isRefusal } from "../../core/chat/channel.ts";
import { MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { parseAnswer } from "../kit/failures.ts";
import { createHttp, type HttpRequest } from "../kit/http.ts";
import { failureIn, PLATFORM, TOKEN_EXPIRED } from "./errors.ts";
import type { TokenQuery } from "./requests.ts";
import type { FeishuSettings } from "./settings.ts";

const RENEW_EARLY_MS = 5 * MINUTE_MS;

const issuedToken = z.object({ tenant_access_token: z.string().min(1), expire: z.number() });
const botInfo = z.object({ bot: z.object({ open_id: z.string(), app_name: z.string() }) });

export type Api = ReturnType<typeof createApi>;

/**
 * The SDK's REST client cannot be cancelled, shares its tokens across the process, keeps using a dead one and puts the
 * app secret in its errors. So the few calls needed are made directly.
 */
export function createApi({ api_url, app_id, app_secret, proxy }: FeishuSettings, host: ChannelHost) {
  const http = createHttp({ platform: PLATFORM, proxy, clock: host.clock });
  const nowMs = () => host.clock.now().getTime();
  const bearer = (value: string) => ({ authorization: `Bearer ${value}` });
  let token: { value: string; renewAtMs: number } | undefined;
  let knownBotId: string | undefined;

  async function callWithoutToken<T>(path: string, schema: z.ZodType<T>, request: HttpRequest): Promise<T> {
    const answer = await http.request(api_url + path, request);
    const failure = failureIn(answer, host.clock);
    if (failure) throw failure;
    return parseAnswer(PLATFORM, schema, answer.json);
  }

  async function renewToken(signal: AbortSignal): Promise<string> {
    const path = "/open-apis/auth/v3/tenant_access_token/internal";
    const json: TokenQuery = { app_id, app_secret };
    const issued = await callWithoutToken(path, issuedToken, { json, signal }).catch(noToken);
    host.addSecret(issued.tenant_access_token);
    token = { value: issued.tenant_access_token, renewAtMs: nowMs() + issued.expire * SECOND_MS - RENEW_EARLY_MS };
    return token.value;
  }

  async function call<T>(path: string, schema: z.ZodType<T>, request: HttpRequest): Promise<T> {
    const callWith = (value: string) =>
      callWithoutToken(`/open-apis${path}`, schema, { ...request, headers: bearer(value) });
    try {
      if (token && nowMs() < token.renewAtMs) return await callWith(token.value);
    } catch (error) {
      if (!hasCode(error, TOKEN_EXPIRED)) throw error;
    }
    return callWith(await renewToken(request.signal));
  }

  const bot = async (signal: AbortSignal) => (await call("/bot/v3/info", botInfo, { signal })).bot;

  return {
    call,
    callWithoutToken,
    renewToken,
    bot,

    /** Asked once and remembered: calls are metered, and mentions must still be heard when the quota is spent. */
    async botId(signal: AbortSignal): Promise<string> {
      const key = `${app_id}:open_id`;
      knownBotId ??= await host.recall(key);
      if (knownBotId) return knownBotId;
      const { open_id } = await bot(signal);
      await host.remember(key, open_id);
      return open_id;
    },

    /** With a fresh token, because here a dead one could not be told from a missing file. */
    download: async (path: string, maxBytes: number, signal: AbortSignal) =>
      http.download(`${api_url}/open-apis${path}`, maxBytes, { headers: bearer(await renewToken(signal)), signal }),
  };
}

/** Without a token nothing was sent, and the message itself is not at fault. */
function noToken(error: ChannelError): never {
  if (isRefusal(error) && error.code) {
    const remedy = "check app_id and app_secret, and that api_url is right for Feishu or Lark";
    throw new ChannelError("credentials", `Feishu refused the app's credentials (${error.code}); ${remedy}.`);
  }
  throw error.fault === "unknown" || isRefusal(error) ? new ChannelError("unavailable", error.message) : error;
}
