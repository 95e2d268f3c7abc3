import { z } from "zod";
import { directUser } from "../../core/chat/address.ts";
import type { Inbound } from "../../core/chat/channel.ts";
import { cleanText, clip, oneLine } from "../../core/util/text.ts";
import { parseBody } from "../kit/callback.ts";

const MAX_ID_LENGTH = 200;
const MAX_NAME_LENGTH = 100;

/** An id is refused rather than cleaned, since cleaning could turn two ids into one. */
const id = z
  .union([z.string(), z.number()], {
    error: ({ input }) => (input == null ? "is missing; give it as a string" : "must be a string or a whole number"),
  })
  .refine((value) => typeof value === "string" || Number.isSafeInteger(value), {
    error: "is not exact as a number; quote it",
    abort: true,
  })
  .transform(String)
  .refine((value) => value.trim() !== "", "is empty; give it a value")
  .refine((value) => value.length <= MAX_ID_LENGTH, `is too long; use at most ${MAX_ID_LENGTH} characters`)
  .refine((value) => value === cleanText(value), "holds NUL or half a character; remove it");

const words = z.string("must be a string").transform(cleanText);

/** Many senders write an absent field as null or "". */
const optional = <T>(schema: z.ZodType<T>) =>
  z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional()).optional();

const message = z
  .object(
    {
      id,
      chat: id,
      user: id,
      thread: optional(id),
      replyTo: optional(id),
      name: optional(words),
      text: optional(words),
      action: optional(words),
    },
    'must be an object such as {"id":"1","chat":"ops","user":"alice","text":"hello"}',
  )
  .refine(({ text, action }) => (action ?? text)?.trim(), {
    path: ["text"],
    error: "is missing or empty; send the message in text, or a button's command in action",
  })
  .refine(({ text, action }) => text === undefined || action === undefined, {
    path: ["action"],
    error: "takes the place of text; send only one of them",
  })
  .refine(({ chat, user }) => (directUser(chat) ?? user) === user, {
    path: ["chat"],
    error: "starts with @, so it is a direct chat; it must be @ followed by this message's user",
  });

export function parseInbound(body: Buffer): Inbound {
  const { id, chat, user, thread, replyTo, name, text, action } = parseBody(body, message);
  return {
    id,
    ref: id,
    chat,
    thread,
    quoted: replyTo,
    user,
    userName: clip(oneLine(name ?? ""), MAX_NAME_LENGTH) || undefined,
    text: action ?? text ?? "",
    addressed: true,
  };
}
