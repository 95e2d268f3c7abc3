import { literal } from "../../core/chat/markdown.ts";
import type { CommandCall } from "../../core/commands/command.ts";
import { post } from "../../core/outbox/post.ts";
import { audienceOf, headed } from "../../core/sessions/audience.ts";
import { enqueue, incidentOf } from "../../core/sessions/sessions.ts";

/** Queues a command's text as its sender's message, and shows it to the session's other chats. Returns its run's id. */
export async function sayToAgent(call: CommandCall, text: string, inboxOf = call.session.id): Promise<string> {
  const { tx, session, actor, origin, agent } = call;
  await post(tx, {
    to: await audienceOf(tx, session, origin),
    kind: "relay",
    say: headed(session, literal(text), () => literal(`${actor.name} (${origin.channel})`)),
    sessionId: session.id,
  });
  return enqueue(tx, inboxOf, { kind: "message", text, attachments: [], actor, origin, agent, live: false });
}

/** A leading `#12` has already chosen the session. */
export function withoutIncident({ args, session }: CommandCall): string {
  const incident = incidentOf(session);
  return incident ? args.replace(new RegExp(`^#${incident}(\\s+|$)`), "") : args;
}
