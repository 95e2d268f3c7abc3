import { type Address, directUser } from "../../core/chat/address.ts";

/** Gives the platform's own id of a chat, where a direct chat has one that must be asked for. Each is asked for once. */
export function channelFinder(openDirect: (user: string, signal: AbortSignal) => Promise<string>) {
  const known = new Map<string, string>();
  return async ({ chat }: Address, signal: AbortSignal): Promise<string> => {
    const user = directUser(chat);
    if (user === undefined) return chat;
    const id = known.get(user) ?? (await openDirect(user, signal));
    known.set(user, id);
    return id;
  };
}
