import { z } from "zod";
import { type ChannelHost, type Inbound, isRefusal } from "../../core/chat/channel.ts";
import { looksLikeCommand } from "../../core/chat/command.ts";
import { LOOKUP_BEFORE_STORING_MS } from "../kit/names.ts";
import { withQuote } from "../kit/quote.ts";
import { unreadable } from "../kit/unreadable.ts";
import type { Api } from "./api.ts";
import { contentSchema, readContent } from "./content.ts";

const fetched = z.object({
  data: z.object({
    items: z.array(
      z.object({
        msg_type: z.string(),
        sender: z.object({ sender_type: z.string() }),
        body: z.object({ content: z.string() }),
        mentions: z.array(z.object({ key: z.string(), name: z.string() })).nullish(),
      }),
    ),
  }),
});

/**
 * Adds the words and files of the person's message that is quoted, of which an event gives only the id. A file cannot
 * mention the bot, so this is how a group hands one over.
 */
export async function withQuoted(api: Api, host: ChannelHost, message: Inbound): Promise<Inbound> {
  const { quoted, addressed, text, attachments = [] } = message;
  if (!quoted || !addressed || looksLikeCommand(text)) return message;
  try {
    const signal = AbortSignal.timeout(LOOKUP_BEFORE_STORING_MS);
    const [item] = (await api.call(`/im/v1/messages/${encodeURIComponent(quoted)}`, fetched, { signal })).data.items;
    const content = contentSchema.safeParse({ message_type: item?.msg_type, content: item?.body.content }).data;
    if (item?.sender.sender_type !== "user" || !content) return message;
    const quote = readContent(quoted, content);
    const nameAt = (placeholder: string) => item.mentions?.find(({ key }) => key === placeholder)?.name ?? "someone";
    const words = quote.text.replace(/@_user_\d+/g, (placeholder) => `@${nameAt(placeholder)}`).trim();
    return { ...message, text: withQuote(text, words), attachments: [...attachments, ...(quote.attachments ?? [])] };
  } catch (error) {
    host.log.warn({ err: error }, "Could not read a quoted message in Feishu");
    // An app without the scope is refused for every quote, also one of its own card, which is known by its id.
    return isRefusal(error) ? message : { ...message, attachments: [...attachments, unreadable("quoted message")] };
  }
}
