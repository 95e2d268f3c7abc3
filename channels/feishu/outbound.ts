import { z } from "zod";
import { type Address, directUser } from "../../core/chat/address.ts";
import { type Channel, ChannelError, hasCode, type Outgoing } from "../../core/chat/channel.ts";
import type { Api } from "./api.ts";
import { toCard } from "./card.ts";
import { toTextMessage } from "./markup.ts";
import type { CardUpdate, NewMessage, Reply } from "./requests.ts";

/** The message replied to was recalled or deleted, or takes no thread. */
const CANNOT_REPLY = [230011, 231003, 230071, 230072];

const sent = z.object({ data: z.object({ message_id: z.string() }) });
const uploaded = z.object({ data: z.object({ image_key: z.string() }) });

type Content = Omit<NewMessage, "receive_id">;

const messagePath = (ref: string) => `/im/v1/messages/${encodeURIComponent(ref)}`;

export function createSender(api: Api): Pick<Channel, "send" | "edit"> {
  async function upload({ bytes, mediaType, name }: NonNullable<Outgoing["image"]>, signal: AbortSignal) {
    const body = new FormData();
    body.set("image_type", "message");
    body.set("image", new Blob([new Uint8Array(bytes)], { type: mediaType }), name);
    return (await api.call("/im/v1/images", uploaded, { body, signal })).data;
  }

  async function place(to: Address, replyTo: string | undefined, message: Content, signal: AbortSignal) {
    const parent = to.thread ?? replyTo;
    try {
      const json: Reply = { ...message, reply_in_thread: to.thread !== undefined };
      if (parent) return await api.call(`${messagePath(parent)}/reply`, sent, { json, signal });
    } catch (error) {
      // The message still matters, so it goes to the chat.
      if (!hasCode(error, ...CANNOT_REPLY)) throw error;
    }
    const user = directUser(to.chat);
    const json: NewMessage = { ...message, receive_id: user ?? to.chat };
    return api.call(`/im/v1/messages?receive_id_type=${user ? "open_id" : "chat_id"}`, sent, { json, signal });
  }

  return {
    async send(to, outgoing, signal) {
      async function sendAs(msg_type: string, content: object) {
        const message: Content = { msg_type, content: JSON.stringify(content), uuid: outgoing.id };
        return { ref: (await place(to, outgoing.replyTo, message, signal)).data.message_id };
      }
      if (outgoing.image) return sendAs("image", await upload(outgoing.image, signal));
      return sendAs("interactive", toCard(outgoing, to)).catch((error) => {
        // The gateway answers a refused card with plain text, which must not then fail for being a card as well.
        if (outgoing.card || !(error instanceof ChannelError && error.fault === "markup")) throw error;
        return sendAs("text", { text: toTextMessage(outgoing.text, outgoing.mentions) });
      });
    },

    async edit(to, ref, outgoing, signal) {
      const json: CardUpdate = { content: JSON.stringify(toCard(outgoing, to)) };
      await api.call(messagePath(ref), z.object({ code: z.literal(0) }), { method: "PATCH", json, signal });
    },
  };
}
