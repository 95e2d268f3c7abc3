import { z } from "zod";
import type { Attachment } from "../../core/chat/channel.ts";
import { cleanText } from "../../core/util/text.ts";
import { jsonString } from "../kit/callback.ts";
import { unreadable } from "../kit/unreadable.ts";

const postNode = z.object({
  tag: z.string(),
  text: z.string().default(""),
  href: z.string().optional(),
  user_id: z.string().optional(),
  image_key: z.string().optional(),
});
const post = z.object({ title: z.string().nullish(), content: z.array(z.array(postNode)) });

const holding = <Type extends string, Content extends z.ZodType>(type: Type, content: Content) =>
  z.object({ message_type: z.literal(type), content: jsonString(content) });

const UNREADABLE = { audio: "audio", media: "video", interactive: "card", merge_forward: "forwarded chat" };

/** The kinds of message that can be read, and those of which the sender must hear that they cannot. */
export const contentSchema = z.discriminatedUnion("message_type", [
  holding("text", z.object({ text: z.string() })),
  holding("post", post),
  holding("image", z.object({ image_key: z.string() })),
  holding("file", z.object({ file_key: z.string(), file_name: z.string() })),
  z.object({ message_type: z.enum(["audio", "media", "interactive", "merge_forward"]) }),
]);

/** The words, with mentions still as placeholders, and the files, each with its API path as the handle. */
export function readContent(messageId: string, message: z.output<typeof contentSchema>) {
  const resource = (type: "image" | "file", key: string, name: string = type): Attachment => ({
    name,
    handle: `/im/v1/messages/${encodeURIComponent(messageId)}/resources/${encodeURIComponent(cleanText(key))}?type=${type}`,
  });
  switch (message.message_type) {
    case "text":
      return { text: message.content.text };
    case "image":
      return { text: "", attachments: [resource("image", message.content.image_key)] };
    case "file":
      return { text: "", attachments: [resource("file", message.content.file_key, message.content.file_name)] };
    case "post": {
      const { title, content: lines } = message.content;
      const imageKeys = lines.flat().flatMap(({ tag, image_key }) => (tag === "img" && image_key) || []);
      return {
        text: [title ?? "", ...lines.map((line) => line.map(wordsOf).join(""))].join("\n"),
        attachments: imageKeys.map((key) => resource("image", key)),
      };
    }
    default:
      return { text: "", attachments: [unreadable(UNREADABLE[message.message_type])] };
  }
}

function wordsOf({ text, href, user_id }: z.output<typeof postNode>): string {
  return href && href !== text ? `${text} (${href})` : (user_id ?? text);
}
