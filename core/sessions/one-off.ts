import { randomUUID } from "node:crypto";
import { API_CHANNEL } from "../chat/address.ts";
import type { CommandCall } from "../commands/command.ts";
import type { Worded } from "../util/language.ts";

/** Begins the name of an API client's conversation that it did not name itself, and so will not come back to. */
export const ONE_OFF = "once.";

export const oneOffName = (): string => `${ONE_OFF}${randomUUID()}`;

export const isOneOff = ({ origin, session }: CommandCall): boolean =>
  !session.incident && origin.channel === API_CHANNEL && Boolean(origin.thread?.startsWith(ONE_OFF));

export const wouldNotLast: Worded<string> = (t) =>
  t(
    "Nothing has changed: each request here is a conversation of its own, so a setting would not reach the next. Name one with the X-Session-Id header, or with --session.",
    "设置未改变：这里的每个请求都是独立的对话，设置无法保留到下一个请求。请用 X-Session-Id 请求头或 --session 指定对话。",
  );
