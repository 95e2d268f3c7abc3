import type { Channel, ChannelHost } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { unlessUnreadable } from "../kit/unreadable.ts";
import { createApi } from "./api.ts";
import { markup } from "./markup.ts";
import { createSender } from "./outbound.ts";
import { poller } from "./polling.ts";
import type { TelegramSettings } from "./settings.ts";
import { webhookHandler, webhookKeeper } from "./webhook.ts";

const PRIVACY_REMEDY =
  "Privacy mode hides mentions in groups where the bot is no admin; turn it off with BotFather's /setprivacy";

export async function open(settings: TelegramSettings, host: ChannelHost): Promise<Channel> {
  const api = await createApi(settings, host);
  const polls = settings.mode === "polling";
  const listen = (polls ? poller : webhookKeeper)(api, settings, host);
  return {
    capabilities: {
      // The limit is 4,096; the rest is room for what stands between a card's strings.
      maxText: 4000,
      textUnit: "utf16",
      markdown: true,
      cards: "native",
      maxButtons: 6,
      images: true,
      edits: true,
      streaming: true,
      // Forum topics are heard and answered, but nothing opens under a message.
      threads: false,
      mentions: true,
      directMessages: true,
      idempotent: false,
      // Meets both limits: one a second in any chat, and twenty a minute in a group.
      chatRate: { count: 1, perMs: 3 * SECOND_MS },
      accountRate: { count: 30, perMs: SECOND_MS },
    },
    markup,
    async connect(signal, onOpen) {
      try {
        const bot = await api.fetchBot(signal);
        if (bot.can_read_all_group_messages === false) host.log.warn(PRIVACY_REMEDY);
        await listen(signal, onOpen);
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    },
    handleCallback: polls ? undefined : webhookHandler(api, settings, host),
    ...createSender(api, host),
    download: unlessUnreadable(api.download),
    check: async (signal) => `@${(await api.fetchBot(signal)).username}`,
  };
}
