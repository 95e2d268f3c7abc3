import { blockQuote } from "../../core/chat/markdown.ts";
import { looksLikeCommand } from "../../core/commands/command.ts";

/** Passes on what a message quotes, except after a command, where it would be read as arguments. */
export const withQuote = (text: string, quote?: string): string =>
  quote && !looksLikeCommand(text) ? `${text}\n\n${blockQuote(quote)}`.trim() : text;
