import { z } from "zod";
import { ChannelError, type ChannelHost, type Outgoing } from "../../core/chat/channel.ts";
import { MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { nothingPosted, parseAnswer } from "../kit/failures.ts";
import { createHttp, type HttpAnswer, type HttpRequest } from "../kit/http.ts";
import { CHECK_CREDENTIALS, failureOf, isStaleToken, PLATFORM } from "./failures.ts";
import type { FileQuery, TokenQuery } from "./requests.ts";
import type { AppSettings } from "./settings.ts";

const RENEW_EARLY_MS = 5 * MINUTE_MS;

const issuedToken = z.object({ accessToken: z.string().min(1), expireIn: z.number() });
const streamTicket = z.object({ endpoint: z.url({ protocol: /^wss?$/ }), ticket: z.string() });
const uploaded = z.object({ media_id: z.string() });
const located = z.object({ downloadUrl: z.url({ protocol: /^https?$/ }) });

export type Api = ReturnType<typeof createApi>;

/** The SDK only receives, and its two HTTP calls have fixed hosts and no timeout, so all calls are made directly. */
export function createApi(settings: AppSettings, host: ChannelHost) {
  const { api_url, oapi_url, client_id, client_secret, robot_code, proxy } = settings;
  const http = createHttp({ platform: PLATFORM, proxy, clock: host.clock });
  // Without this, some answers are XML.
  const headers = { accept: "application/json" };
  let token: { value: string; renewAtMs: number } | undefined;

  async function withCredentials<T>(path: string, schema: z.ZodType<T>, request: HttpRequest): Promise<T> {
    const answer = await http.request(api_url + path, { ...request, headers });
    const failure = failureOf(answer);
    if (!failure) return parseAnswer(PLATFORM, schema, answer.json);
    if (failure.fault === "rate_limited" || ![400, 401].includes(answer.status)) throw failure;
    throw new ChannelError("credentials", `DingTalk refused the app's credentials; ${CHECK_CREDENTIALS}.`);
  }

  async function renewToken(signal: AbortSignal): Promise<string> {
    token = undefined;
    const json: TokenQuery = { appKey: client_id, appSecret: client_secret };
    const issued = await withCredentials("/v1.0/oauth2/accessToken", issuedToken, { json, signal }).catch(
      nothingPosted,
    );
    host.addSecret(issued.accessToken);
    const renewAtMs = host.clock.now().getTime() + issued.expireIn * SECOND_MS - RENEW_EARLY_MS;
    token = { value: issued.accessToken, renewAtMs };
    return token.value;
  }

  /** A call that is refused for its token did nothing, so it is safe to make once more. */
  async function withToken<T>(
    schema: z.ZodType<T>,
    signal: AbortSignal,
    attempt: (token: string) => Promise<HttpAnswer>,
  ): Promise<T> {
    const known = token && host.clock.now().getTime() < token.renewAtMs ? token.value : undefined;
    let answer = await attempt(known ?? (await renewToken(signal)));
    if (isStaleToken(answer)) answer = await attempt(await renewToken(signal));
    const failure = failureOf(answer);
    if (failure) throw failure;
    return parseAnswer(PLATFORM, schema, answer.json);
  }

  const call = <T>(path: string, schema: z.ZodType<T>, request: HttpRequest): Promise<T> =>
    withToken(schema, request.signal, (value) =>
      http.request(api_url + path, { ...request, headers: { ...headers, "x-acs-dingtalk-access-token": value } }),
    );

  return {
    call,
    renewToken,

    /** The address of one socket; its ticket opens no other. */
    async openStream(subscriptions: object[], signal: AbortSignal): Promise<string> {
      const json = { clientId: client_id, clientSecret: client_secret, ua: "dutyroom", subscriptions };
      const opened = await withCredentials("/v1.0/gateway/connections/open", streamTicket, { json, signal });
      return `${opened.endpoint}?ticket=${encodeURIComponent(opened.ticket)}`;
    },

    /** Returns the media id, which stands in for an image's URL. */
    async upload({ bytes, mediaType, name }: NonNullable<Outgoing["image"]>, signal: AbortSignal): Promise<string> {
      const body = new FormData();
      body.set("media", new Blob([new Uint8Array(bytes)], { type: mediaType }), name);
      const post = (access_token: string) =>
        http.request(`${oapi_url}/media/upload?${new URLSearchParams({ access_token, type: "image" })}`, {
          body,
          signal,
        });
      return (await withToken(uploaded, signal, post).catch(nothingPosted)).media_id;
    },

    async download(downloadCode: string, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
      const json: FileQuery = { downloadCode, robotCode: robot_code };
      const { downloadUrl } = await call("/v1.0/robot/messageFiles/download", located, { json, signal });
      return http.download(downloadUrl, maxBytes, { signal });
    },
  };
}
