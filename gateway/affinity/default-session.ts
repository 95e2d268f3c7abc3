import type { Directory } from "../../core/chat/directory.ts";
import { chatSession, userSession } from "../../core/sessions/of-chats.ts";
import type { NewSession } from "../../core/sessions/sessions.ts";
import type { Arrival } from "../arrival.ts";

/** The session of a message that nothing ties to another. */
export function defaultSession(directory: Directory, arrival: Arrival): NewSession {
  const room = directory.roomOf(arrival);
  if (room) return { key: `room:${room}`, kind: "room", privacy: "shared", room };
  const scope = arrival.settings.session_scope;
  if (scope === "user") return userSession(arrival, arrival.user);
  return chatSession({ ...arrival, thread: scope === "thread" ? arrival.thread : undefined });
}
