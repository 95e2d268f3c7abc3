import { sql } from "drizzle-orm";
import { z } from "zod";
import { API_CHANNEL } from "../../core/chat/address.ts";
import { MARKDOWN_ONLY, type PlatformCapabilities } from "../../core/chat/capabilities.ts";
import { commonMark } from "../../core/chat/markups.ts";
import { type Message, type MessageKind, RUN_ENDINGS } from "../../core/chat/message.ts";
import { lookup, rowOf } from "../../core/db/batched.ts";
import type { Db } from "../../core/db/store.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { inLanguage } from "../../core/util/language.ts";
import { render } from "../render/render.ts";

const capabilities: PlatformCapabilities = {
  ...MARKDOWN_ONLY,
  maxText: Number.MAX_SAFE_INTEGER,
  textUnit: "utf16",
  streaming: true,
  threads: true,
  idempotent: true,
};

export const replySchema = z.object({
  id: z.string(),
  sessionId: z.string().nullable(),
  kind: z.string(),
  text: z.string(),
  ending: z.enum(RUN_ENDINGS).optional(),
});

export type Reply = z.output<typeof replySchema> & { kind: MessageKind };

export function asMarkdown(message: Message): string {
  const markup = { ...commonMark, verbatim: true };
  const parts = render(message, { channel: API_CHANNEL, capabilities, markup, t: inLanguage("en") });
  return parts.map((part) => part.text).join("\n\n");
}

const repliesTo = lookup(
  { ref: "text" },
  ({ ref }) =>
    sql`select * from ${outbox} where channel = ${API_CHANNEL} and reply_to = ${ref} order by position limit 1`,
  rowOf(outbox),
);

/** The first that the outbox holds. */
export async function replyTo(db: Db, ref: string): Promise<Reply | undefined> {
  const [found] = await repliesTo(db, { ref });
  if (!found) return undefined;
  const { id, sessionId, kind, message } = found;
  return { id, sessionId, kind, text: asMarkdown(message), ending: message.ending };
}
