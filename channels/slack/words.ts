import { z } from "zod";
import { fileNote, withCardWords } from "../kit/card-words.ts";
import { fromMrkdwn } from "./markup.ts";

/** Anyone's message, as history has it. */
export const anyMessage = z.object({
  text: z.string().default(""),
  blocks: z.array(z.looseObject({ type: z.string() })).default([]),
  attachments: z.array(z.looseObject({ fallback: z.string().optional() })).default([]),
  files: z.array(z.object({ id: z.string(), name: z.string().nullish() })).default([]),
});

export function wordsOf({ text, blocks, attachments, files }: z.output<typeof anyMessage>): string {
  // A person's message has its text a second time, in pieces.
  const drawn = blocks.filter(({ type }) => type !== "rich_text" || !text);
  const attached = attachments.map((attachment) => withCardWords("", attachment) || attachment.fallback);
  const lines = [withCardWords(text, drawn), ...attached, ...files.map(({ id, name }) => fileNote(name ?? id))];
  return fromMrkdwn(lines.filter(Boolean).join("\n"));
}
