import type { TelegramError } from "telegraf";
import { ChannelError, type ChannelFault } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { clip } from "../../core/util/text.ts";
import { faultOfStatus, networkFailure } from "../kit/failures.ts";

export const PLATFORM = "Telegram";

/** The group became a supergroup, which has another id. */
export class ChatMovedError extends ChannelError {
  readonly movedTo: number;

  constructor(movedTo: number) {
    super("rejected", `A Telegram group became a supergroup; change its id in the config to ${movedTo}.`);
    this.movedTo = movedTo;
  }
}

export class TopicGoneError extends ChannelError {}
export class UnchangedError extends ChannelError {}

/** Nearly every refusal is a 400, so only its description tells them apart. */
const KNOWN: [description: RegExp, fault: ChannelFault, remedy: string][] = [
  [/can't parse entities|entities_too_long/i, "markup", "plain text may pass"],
  [/other getUpdates/i, "unavailable", "stop the other program that polls with this token, or give each its own bot"],
  [/webhook is active/i, "unavailable", "give each program its own bot, or call deleteWebhook to take this one over"],
  [/bad webhook/i, "rejected", "set server.public_url to a public HTTPS address on port 443, 80, 88 or 8443"],
  [/secret token/i, "credentials", "write secret_token with at most 256 letters, digits, _ and -"],
  [/blocked by the user|can't initiate/i, "rejected", "ask the person to open the bot's chat and press Start"],
  [/chat not found|kicked|not a member|rights/i, "rejected", "check the chat's id, and that the bot may post there"],
  [/user is deactivated|chat was deleted/i, "rejected", "name another chat"],
  [/(message|text|caption) is too long/i, "rejected", "lower capabilities.max_text"],
  [/file is too big/i, "rejected", "send a file of at most 20 MB"],
];

/** The SDK's error is not kept as the cause, since it holds the whole request. */
export function explainRefusal({ code, description = "", parameters }: TelegramError): ChannelError {
  if (typeof code !== "number") return strangeAnswer();
  // A token of the wrong shape is answered with 404.
  if (code === 401 || code === 404) {
    return new ChannelError("credentials", "Telegram refused the token; copy it from BotFather, and check api_url.");
  }
  if (parameters?.migrate_to_chat_id) return new ChatMovedError(parameters.migrate_to_chat_id);
  const said = `Telegram answered ${code} (${clip(description, 200)})`;
  if (/thread not found|TOPIC_(CLOSED|DELETED)/i.test(description)) return new TopicGoneError("rejected", `${said}.`);
  if (/message is not modified/i.test(description)) return new UnchangedError("rejected", `${said}.`);

  const known = KNOWN.find(([pattern]) => pattern.test(description));
  if (known) return new ChannelError(known[1], `${said}; ${known[2]}.`);
  const retryAfterMs = parameters?.retry_after && parameters.retry_after * SECOND_MS;
  return new ChannelError(code === 403 ? "rejected" : faultOfStatus(code), `${said}.`, { retryAfterMs });
}

/** For a call that got no answer from the Bot API. These errors may quote the URL, and so the token. */
export const explainSilence = (error: unknown): ChannelError =>
  error instanceof Error && "type" in error && error.type === "invalid-json"
    ? strangeAnswer()
    : networkFailure(PLATFORM, error);

const strangeAnswer = () => new ChannelError("unknown", "The answer was not Telegram's; check api_url and proxy.");
