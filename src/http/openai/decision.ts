import { plainWords } from "../../../core/chat/keyboard.ts";
import { splitCommand } from "../../../core/commands/command.ts";

/** The id of the request for approval that a message decides, if it does. */
export function decidedBy(text: string): string | undefined {
  const { name = "", args = "" } = splitCommand(text.trim()) ?? {};
  if (!["approve", "deny"].includes(name)) return undefined;
  return /^(?:#\d+\s*)?([a-z\d-]+)$/i.exec(plainWords(args))?.[1]?.toLowerCase();
}
