import { eq, isNull, or, type SQL } from "drizzle-orm";
import { type Address, directUser, formatAddress } from "../../core/chat/address.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { parseTarget } from "../../core/chat/targets.ts";
import type { Definition } from "./definition.ts";
import { schedules } from "./tables.ts";

// A schedule that was made in a direct chat, and reports only there, is as private as that chat.

/** A condition on `schedules`. Undefined lets all through. */
export type Sight = SQL | undefined;

const chatOf = ({ channel, chat }: Address): string => formatAddress({ channel, chat });

export const directChatOf = (origin?: Address): string | null =>
  origin && directUser(origin.chat) ? chatOf(origin) : null;

/** `chat`, for as long as no report goes anywhere else. */
export function keptTo(chat: string | null, { deliverTo }: Definition): string | null {
  const places = deliverTo.map(parseTarget);
  return places.every((place) => place?.kind === "chat" && chatOf(place.address) === chat) ? chat : null;
}

export const seenIn = (origin?: Address): Sight =>
  or(isNull(schedules.privateTo), origin && eq(schedules.privateTo, chatOf(origin)));

/** An admin sees them all, except where a group would read the reply. */
export const seenBy = ({ role }: Actor, origin?: Address): Sight =>
  role === "admin" && (!origin || directChatOf(origin)) ? undefined : seenIn(origin);
