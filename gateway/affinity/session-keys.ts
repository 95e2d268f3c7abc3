import type { Address } from "../../core/chat/address.ts";
import type { Directory } from "../../core/chat/directory.ts";
import { roomKey } from "../../core/sessions/audience.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import type { Arrival } from "../arrival.ts";

/** So that no chat's id can spell another chat's thread (`#`) or user (`/`). */
const escaped = (id: string) => id.replace(/[%#/]/g, encodeURIComponent);

export const chatKey = ({ channel, chat }: Address) => `chat:${channel}:${escaped(chat)}`;

/** The session of a message that nothing ties to another. */
export function defaultKey(directory: Directory, arrival: Arrival): string {
  const room = directory.roomOf(arrival);
  if (room) return roomKey(room);
  const scope = arrival.settings.session_scope;
  if (scope === "user") return `${chatKey(arrival)}/${escaped(arrival.user)}`;
  return scope === "thread" && arrival.thread ? `${chatKey(arrival)}#${escaped(arrival.thread)}` : chatKey(arrival);
}

/** It is the chat's own, or that of a thread or a user in it. */
export const belongsTo = ({ key }: Session, chat: Address): boolean => key.split(/[#/]/)[0] === chatKey(chat);

/** A direct chat's, or one user's in a group. */
export const isPersonal = ({ key }: Session): boolean => /^chat:[^:]+:(@|[^/]*\/)/.test(key);
