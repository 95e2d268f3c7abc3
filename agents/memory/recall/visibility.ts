import { type Address, API_CHANNEL, directUser, sameChat } from "../../../core/chat/address.ts";
import type { Directory } from "../../../core/chat/directory.ts";
import type { Actor } from "../../../core/chat/roles.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import { audienceOf } from "../../../core/sessions/audience.ts";
import { apiChatOf } from "../../../core/sessions/of-chats.ts";
import { sessionById, sharedSessionOf } from "../../../core/sessions/sessions.ts";
import type { ToolContext } from "../../../core/tools/tool.ts";
import { EVERYONE } from "../../search/entries.ts";

const ALL_GROUPS = "groups";
const chatTag = ({ channel, chat }: Address) => `chat:${channel}:${chat}`;
const sessionTag = (id: string) => `session:${id}`;

export const isDirect = ({ chat }: Address): boolean => directUser(chat) !== undefined;

/** What is said in a direct chat or by a key has that chat's tag alone, whichever session it joined. */
export const tagsOfMessage = (chat: Address, sessionId: string | null): string[] =>
  isDirect(chat) ? [chatTag(chat)] : [chatTag(chat), ALL_GROUPS, ...(sessionId ? [sessionTag(sessionId)] : [])];

/** The groups of a room hear one another already. */
function circleOf(directory: Directory, chat: Address): Address[] {
  const room = isDirect(chat) ? [] : (directory.rooms.get(directory.roomOf(chat) ?? "") ?? []);
  return [chat, ...room.filter((other) => !isDirect(other))];
}

/** For an answer that only this chat sees. An admin's key may read every group's mirror, so it may search them too. */
export const seenFrom = (directory: Directory, chat: Address, actor: Actor, sessionId?: string): string[] => [
  EVERYONE,
  ...circleOf(directory, chat).map(chatTag),
  ...(sessionId ? [sessionTag(sessionId)] : []),
  ...(chat.channel === API_CHANNEL && actor.role === "admin" ? [ALL_GROUPS] : []),
];

/** An agent's answer is relayed to every chat of its session, so it may find only what all of them may. */
export async function seenByAgent(tx: Tx, { sessionId, actor, origin, isPrivate }: ToolContext): Promise<string[]> {
  let home = await sessionById(tx, sessionId);
  while (home.parentId) home = await sessionById(tx, home.parentId);
  const chat = origin ?? (isPrivate && actor.id.startsWith("key:") ? apiChatOf(actor) : undefined);
  // Every key may read an incident's mirror, tool results included.
  if (chat && !home.incident) {
    const circle = circleOf(tx.directory, chat);
    const staysInside = (await audienceOf(tx, home)).every((hearer) => circle.some((own) => sameChat(own, hearer)));
    if (staysInside) return seenFrom(tx.directory, chat, actor, ((await sharedSessionOf(tx, home)) ?? home).id);
  }
  return [EVERYONE, sessionTag(home.id)];
}
