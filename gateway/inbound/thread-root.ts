import type { Attachment } from "../../core/chat/channel.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { sessionOfMessage } from "../affinity/chat-messages.ts";
import type { Arrival } from "../arrival.ts";
import { THREAD_ROOT } from "../attachments/downloads.ts";
import { isFirstDelivery } from "./dedupe.ts";

/**
 * "Why?" under another bot's alert means nothing without that alert. It is fetched like a file, once for a session,
 * so that storing the question never waits for it.
 */
export async function unseenThreadRoot(tx: Tx, arrival: Arrival, session: Session): Promise<Attachment[]> {
  const { chat, thread, ref, readsThreadRoots } = arrival;
  if (!readsThreadRoots || !thread || thread === ref) return [];
  const rootSession = await sessionOfMessage(tx, arrival, thread);
  if (rootSession?.id === session.id || rootSession?.incident) return [];
  const isFirst = await isFirstDelivery(tx, { ...arrival, id: `root:${chat}:${thread}:${session.id}` });
  return isFirst ? [THREAD_ROOT] : [];
}
