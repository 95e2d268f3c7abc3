import { randomUUID } from "node:crypto";
import { type Address, API_CHANNEL, directChat, directUser } from "../chat/address.ts";
import type { Actor } from "../chat/roles.ts";
import type { Worded } from "../util/language.ts";
import type { NewSession, Session } from "./sessions.ts";

/** A client says by this opening of a conversation's name that it will not come back to it. */
const ONE_OFF = "once.";

export const oneOffName = (): string => `${ONE_OFF}${randomUUID()}`;

export const wouldNotLast: Worded<string> = (t) =>
  t(
    "Nothing has changed: each request here is a conversation of its own, so a setting would not reach the next. Name one with the X-Session-Id header, or with --session.",
    "设置未改变：这里的每个请求都是独立的对话，设置无法保留到下一个请求。请用 X-Session-Id 请求头或 --session 指定对话。",
  );

/** So that no chat's id can spell the key of another chat's thread (`#`) or user (`/`). */
const escaped = (id: string) => id.replace(/[%#/]/g, encodeURIComponent);

/** The whole chat's, or with a `thread` that thread's. */
export const chatSession = ({ channel, chat, thread }: Address): NewSession => ({
  key: `chat:${channel}:${escaped(chat)}${thread ? `#${escaped(thread)}` : ""}`,
  kind: channel === API_CHANNEL && thread?.startsWith(ONE_OFF) ? "one_off" : "chat",
  privacy: directUser(chat) === undefined ? "shared" : "private",
  channel,
  chat,
});

export function userSession({ channel, chat }: Address, user: string): NewSession {
  const whole = chatSession({ channel, chat });
  return { ...whole, key: `${whole.key}/${escaped(user)}`, privacy: isPrivate(whole) ? "private" : "restricted" };
}

/** It is the direct chat's and not the incident's, so nothing that reads an incident can come across it. */
export function asideSession({ channel, chat }: Address, incident: number): NewSession {
  const whole = chatSession({ channel, chat });
  return { ...whole, key: `${whole.key}/#${incident}`, kind: "aside", asideAbout: incident };
}

/** The direct chat that stands for an API client. Each of its conversations is a thread there. */
export const apiChatOf = ({ id }: Actor): Address => ({ channel: API_CHANNEL, chat: directChat(id) });

export const apiSession = (actor: Actor, name: string): NewSession =>
  chatSession({ ...apiChatOf(actor), thread: name });

export const isPrivate = ({ privacy }: Pick<Session, "privacy">): boolean => privacy === "private";

export const belongsTo = (session: Pick<Session, "channel" | "chat">, { channel, chat }: Address): boolean =>
  session.channel === channel && session.chat === chat;
