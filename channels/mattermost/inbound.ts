import { directChat } from "../../core/chat/address.ts";
import type { Inbound } from "../../core/chat/channel.ts";
import { fileNote, withCardWords } from "../kit/card-words.ts";
import type { Post, User } from "./api.ts";

/** Undefined for what no person wrote. `channelType` is "D" for a direct chat. */
export function toInbound(post: Post, channelType: string, bot: User): Inbound | undefined {
  const automated = post.props?.from_bot === "true" || post.props?.from_webhook === "true";
  if (automated || post.user_id === bot.id || post.type.startsWith("system_")) return undefined;

  // The event's own list of mentions also names the bot for @channel, and history has no such list.
  const text = post.message.replace(mentionOf(bot), "");
  const direct = channelType === "D";
  return {
    id: post.id,
    ref: post.id,
    chat: direct ? directChat(post.user_id) : post.channel_id,
    thread: post.root_id || undefined,
    user: post.user_id,
    text: text.trim(),
    addressed: direct || text !== post.message,
    attachments: post.metadata?.files?.map(({ id, name, mime_type }) => ({ name, mediaType: mime_type, handle: id })),
    sentAt: new Date(post.create_at),
  };
}

/** All that anyone's post shows. Webhooks and bots put most of it in attachments. */
export function wordsOf({ message, props, metadata }: Post): string {
  const files = metadata?.files?.map(({ name }) => fileNote(name)) ?? [];
  return [withCardWords(message, [props?.attachments, props?.mm_blocks]), ...files].join("\n").trim();
}

/** A username holds letters, digits, ".", "-" and "_", so a longer name or an email address is not a mention. */
const mentionOf = ({ username }: User): RegExp =>
  new RegExp(`(?<![\\w\`])@${username.replace(/\W/g, "\\$&")}(?![\\w-]|\\.\\w)[:,]? ?`, "gi");
