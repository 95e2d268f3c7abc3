import { stateOfApproval } from "../../../agents/guard/decisions.ts";
import { type Actor, hasRole } from "../../../core/chat/roles.ts";
import { withSignal } from "../../../core/util/abort.ts";
import { newTraceId, withTrace } from "../../../core/util/log.ts";
import type { Holder } from "../../../gateway/access/keys.ts";
import { followRun } from "../../../gateway/api/follow.ts";
import { type ApiRun, findRun } from "../../../gateway/api/runs.ts";
import { type ApiIntake, questionOf } from "../../../gateway/api/said.ts";
import { startRun } from "../../../gateway/api/start.ts";
import { stopRun } from "../../../gateway/api/stop.ts";
import type { Conversation, Hear } from "../../turn/turn.ts";

/** Whoever is at the other end of a connection. */
export interface Peer {
  /** Throws once the key no longer holds. */
  identify(): Promise<Holder>;
  agent?: string;
  gone: AbortSignal;
  /** We hung up, to shut down, so its runs are for another process to finish. */
  wasDismissed(): boolean;
}

/** An editor's session, which is one of its key's private conversations. */
export function conversationOf(apiIntake: ApiIntake, peer: Peer, actor: Actor, session: string): Conversation {
  const { runtime, gateway } = apiIntake;
  async function follow(run: ApiRun, onEvent: Hear | undefined, signal: AbortSignal) {
    const { reply, result } = await followRun(runtime, run, { signal, onEvent });
    return { ...reply, isCutOff: result?.details.cutOff };
  }
  return {
    isShared: false,
    say: ({ text, attachments = [] }, hear, onStart) =>
      withTrace(newTraceId(), async () => {
        // Asked again, since an approval can be answered long after its prompt.
        const sender = (await peer.identify()).actor;
        const question = questionOf(apiIntake, sender, { text, session, attachments, agent: peer.agent });
        // Keeps a text that starts with `#12` in this session.
        const run = await startRun(runtime, gateway, { ...question, client: { history: [], leadIn: [] } });
        onStart?.(run.id);
        return follow(run, hear, peer.gone).catch(async (error) => {
          if (peer.gone.aborted && !peer.wasDismissed()) await stopRun(runtime, run, actor);
          throw error;
        });
      }),
    mayDecide: async () => hasRole(actor.role, "operator"),
    stateOf: (id) => stateOfApproval(runtime.db, id),
    follow: (id, hear, signal) =>
      withSignal([signal, peer.gone], async (either) => follow(await findRun(runtime.db, actor, id), hear, either)),
    stop: async (id) => stopRun(runtime, await findRun(runtime.db, actor, id), actor),
  };
}
