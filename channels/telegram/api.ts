import type { Opts } from "@grammyjs/types";
import { Telegram, TelegramError } from "telegraf";
import { z } from "zod";
import { type Attachment, ChannelError, type ChannelHost } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { parseAnswer } from "../kit/failures.ts";
import { createHttp } from "../kit/http.ts";
import { proxyAgent } from "../kit/proxy.ts";
import { explainRefusal, explainSilence, PLATFORM } from "./failures.ts";
import type { TelegramSettings } from "./settings.ts";

const TIMEOUT_MS = 30 * SECOND_MS;

/** The arguments of each method. telegraf's own types are years behind the Bot API. */
export type Args = Opts<{ source: Buffer; filename: string }>;
type Method = keyof Args & Parameters<Telegram["callApi"]>[0];
/** telegraf asks for a polyfill's type of signal, and takes Node's own. */
type CallOptions = Parameters<Telegram["callApi"]>[2];

const botSchema = z.object({
  id: z.int(),
  username: z.string(),
  can_read_all_group_messages: z.boolean().optional(),
});
export type Bot = z.output<typeof botSchema>;

const fileSchema = z.object({ file_path: z.string() });

/** telegraf drops an object from an upload, and Telegram takes its JSON just as well. */
const forTelegraf = (args: object): object =>
  "reply_parameters" in args ? { ...args, reply_parameters: JSON.stringify(args.reply_parameters) } : args;

export type Api = Awaited<ReturnType<typeof createApi>>;

/** Only telegraf's client is used: its polling loop and webhook handler both confirm updates that were not stored. */
export async function createApi({ token, api_url, proxy }: TelegramSettings, { clock }: ChannelHost) {
  const client = new Telegram(token, { apiRoot: `${api_url}/` });
  // The constructor discards an agent when the root is http://.
  if (proxy) client.options.agent = await proxyAgent(proxy);
  const http = createHttp({ platform: PLATFORM, proxy, clock });

  /** One attempt, which throws only `ChannelError`s. Left to itself, telegraf would wait 500 s. */
  async function call<M extends Method>(
    method: M,
    args: Args[M],
    signal?: AbortSignal,
    timeoutMs = TIMEOUT_MS,
  ): Promise<unknown> {
    if (signal?.aborted) throw new ChannelError("unavailable", "The call to Telegram was cancelled.");
    const cancel = new AbortController();
    const stop = () => cancel.abort();
    const timer = setTimeout(stop, timeoutMs);
    signal?.addEventListener("abort", stop);
    try {
      return await client.callApi<Method>(method, forTelegraf(args), {
        signal: cancel.signal,
      } as unknown as CallOptions);
    } catch (error) {
      // telegraf leaves the body of a 5xx unread, which would hold its socket.
      stop();
      throw error instanceof TelegramError ? explainRefusal(error) : explainSilence(error);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    }
  }

  let bot: Bot | undefined;
  async function fetchBot(signal?: AbortSignal): Promise<Bot> {
    bot = parseAnswer(PLATFORM, botSchema, await call("getMe", {}, signal));
    return bot;
  }

  return {
    call,
    fetchBot,
    knownBot: async (): Promise<Bot> => bot ?? fetchBot(),

    async download({ handle }: Attachment, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
      const { file_path } = parseAnswer(PLATFORM, fileSchema, await call("getFile", { file_id: handle }, signal));
      return http.download(`${api_url}/file/bot${token}/${file_path}`, maxBytes, { signal });
    },
  };
}
