import { type Attachment, type Channel, ChannelError } from "../../core/chat/channel.ts";

type Download = NonNullable<Channel["download"]>;

/** Stands for a part of a message that cannot be read, so that the answer says so and the sender is not left waiting. */
export const unreadable = (name: string): Attachment => ({ name, handle: "" });

/** For a channel that makes `unreadable` attachments. */
export const unlessUnreadable =
  (download: Download): Download =>
  async (attachment, maxBytes, signal) => {
    if (attachment.handle) return download(attachment, maxBytes, signal);
    throw new ChannelError("rejected", "Its content is out of the bot's reach; send it as text or as a screenshot");
  };
