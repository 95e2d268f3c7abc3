import { randomBytes, randomUUID } from "node:crypto";
import { standardWebhook, type WebhookBody } from "../../support/webhook-receiver.ts";
import type { CallbackFlaw, Post, Said, StartEmulator } from "../emulator.ts";
import { callbackSender } from "../support/callbacks.ts";
import { sendGate } from "../support/faults.ts";
import { type Reply, startServer } from "../support/server.ts";

/** A team's own chat bridge, which signs and verifies with the reference Standard Webhooks library. */
export const startWebhookEmulator: StartEmulator = async (clock) => {
  const secret = `whsec_${randomBytes(24).toString("base64")}`;
  const gate = sendGate(clock, { chat: [], account: [] });
  const callbacks = callbackSender();
  const bodies = new Map<string | undefined, WebhookBody>();
  const posts: Post[] = [];
  const gone = new Set<string>();
  let revoked = false;

  function show(body: WebhookBody): Reply {
    if (bodies.has(body.id)) return { status: 200 };
    bodies.set(body.id, body);
    const { id, chat, thread, replyTo, text, card } = body;
    const pinged = ["alice", "bob"].filter((user) => text.includes(`@${user}`));
    const buttons = card?.actions?.map(({ label }) => label) ?? [];
    posts.push({ ref: id, chat, thread, replyTo, text, pinged, links: [], buttons });
    return { status: 201 };
  }

  const server = await startServer({
    http(request) {
      if (revoked) return { status: 401 };
      standardWebhook(secret).verify(request.body, request.headers as Record<string, string>);
      const body: WebhookBody = request.json();
      if (gone.has(body.chat)) return { status: 410 };
      return gate.pass<Reply>(body.chat, {
        accept: () => show(body),
        tooFast: (waitMs) => ({ status: 429, headers: { "retry-after": String(waitMs / 1000) } }),
        serverError: () => ({ status: 500 }),
        newCode: () => ({ status: 460 }),
      });
    },
  });

  function signed(message: { id: string }, flaw: CallbackFlaw = {}) {
    const { signedAt = clock.now(), body = JSON.stringify(message) } = flaw;
    const headers = {
      "webhook-id": message.id,
      "webhook-timestamp": String(Math.floor(signedAt.getTime() / 1000)),
      "webhook-signature": standardWebhook(flaw.secret ?? secret).sign(message.id, signedAt, body),
    };
    return { headers, body };
  }

  const messageOf = ({ chat, user, text, thread, quote }: Said) => ({
    id: randomUUID(),
    chat,
    user,
    text,
    thread,
    replyTo: quote,
  });
  const deliver = (message: { id: string }) => ({ ref: message.id, ...callbacks.deliver(() => signed(message)) });

  return {
    server,
    settings: { type: "webhook", secret, reply_url: `${server.url}/replies` },
    secrets: [secret],
    groups: ["ops", "payments"],
    users: ["alice", "bob"],
    posts,
    limits: gate.limits,
    hostile: [],
    useCallback: callbacks.useCallback,
    say: async (said) => deliver(messageOf(said)),
    async press({ ref, chat, thread }, label, user) {
      const action = bodies.get(ref)?.card?.actions?.find((action) => action.label === label)?.command;
      const message = { id: randomUUID(), chat, thread, user, action, replyTo: ref };
      return deliver(message);
    },
    buildCallback: (said, flaw) => signed(messageOf(said), flaw),
    failNextSend: gate.failNextSend,
    removeChat: (chat) => void gone.add(chat),
    revoke() {
      revoked = true;
    },
  };
};
