import { splitCommand } from "../../../core/chat/command.ts";
import { plainWords } from "../../../core/chat/keyboard.ts";

/** The id of the request for approval that a message decides, if it does. */
export function decidedBy(text: string): string | undefined {
  const { name = "", args = "" } = splitCommand(text.trim()) ?? {};
  if (!["approve", "deny"].includes(name)) return undefined;
  return /^(?:#\d+\s*)?([a-z\d-]+)$/i.exec(plainWords(args))?.[1]?.toLowerCase();
}
