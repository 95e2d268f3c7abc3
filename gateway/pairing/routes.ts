import { z } from "zod";
import { type Address, sameChat } from "../../core/chat/address.ts";
import { literal } from "../../core/chat/markdown.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { listOf, noContent, page, pageSize, plainText, routesAbout, type Server } from "../../core/http/routes.ts";
import { addressSchema } from "../../core/http/schemas.ts";
import { notify } from "../../core/outbox/post.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { audienceOf } from "../../core/sessions/audience.ts";
import { openSession, type Session } from "../../core/sessions/sessions.ts";
import { Refusal } from "../../core/util/errors.ts";
import { findSession } from "../affinity/affinity.ts";
import { pairChats, pairedSessions, unpairChat } from "./pairings.ts";

const { forAdmins } = routesAbout("Pairings");
const querystring = z.object({ limit: pageSize, cursor: z.uuid().optional() });

const chatSchema = z.strictObject({
  channel: plainText.min(1),
  chat: plainText.trim().min(1).max(200).describe("What /whoami shows there, after the channel and its colon"),
});

const body = z
  .strictObject({
    host: chatSchema.describe("The chat that has the conversation"),
    guest: chatSchema.describe("The chat that joins it"),
  })
  .refine(({ host, guest }) => !sameChat(host, guest), {
    path: ["guest"],
    error: "must be another chat than the host",
  });

const pairingSchema = z
  .object({
    sessionId: z.string(),
    incident: z.int().nullable(),
    chats: z.array(addressSchema).describe("All that share the session"),
  })
  .meta({ id: "Pairing" });

const show = async (tx: Tx, session: Session) => ({
  sessionId: session.id,
  incident: session.incident,
  chats: await audienceOf(tx, session),
});

function settingsOf({ directory }: Tx, { channel }: Address) {
  const settings = directory.channels.get(channel);
  if (settings) return settings;
  throw new Refusal(404, "no_such_channel", `Nothing was paired: ${directory.problemWithChannel(channel)}`);
}

/** The session that a `/pair` typed in the chat, outside any thread, would offer. */
async function sessionOffered(tx: Tx, host: Address, actor: Actor): Promise<Session> {
  const message = { ...host, id: "", ref: "", user: actor.id, text: "", addressed: true };
  const capabilities = { threads: true, streaming: false };
  const found = await findSession(tx, { ...message, settings: settingsOf(tx, host), capabilities }, actor);
  return "id" in found ? found : openSession(tx, found);
}

export function pairingRoutes(server: Server, runtime: Runtime): void {
  const listed = listOf(pairingSchema);
  server.get(
    "/api/pairings",
    forAdmins("List the conversations of paired chats", { querystring, response: { 200: listed } }),
    ({ query: { limit, cursor } }) =>
      transact(runtime, async (tx) => {
        const shown = [];
        for (const session of await pairedSessions(tx, limit, cursor)) shown.push(await show(tx, session));
        return page(shown, limit, ({ sessionId }) => sessionId);
      }),
  );

  server.post(
    "/api/pairings",
    forAdmins("Pair two chats, as /pair does", { body, response: { 201: pairingSchema } }),
    async ({ body: { host, guest }, actor }, reply) => {
      const pairing = await transact(runtime, async (tx) => {
        settingsOf(tx, guest);
        const offer = { host, sessionId: (await sessionOffered(tx, host, actor)).id, by: actor };
        const { session, welcome } = await pairChats(tx, offer, guest, actor);
        await notify(tx, [guest], welcome, session.id);
        return show(tx, session);
      });
      return reply.status(201).send(pairing);
    },
  );

  server.delete(
    "/api/pairings/:channel/:chat",
    forAdmins("Unpair a chat, as /unpair does", { params: chatSchema, response: noContent }),
    async ({ params: chat, actor }, reply) => {
      await transact(runtime, async (tx) => {
        if (!(await unpairChat(tx, chat, actor))) {
          const room = tx.directory.roomOf(chat);
          throw room
            ? new Refusal(
                409,
                "set_in_config",
                `This chat is paired by [rooms.${room}] in the config. Change it there.`,
              )
            : new Refusal(404, "not_paired", "This chat is not paired. GET /api/pairings lists those that are.");
        }
        const name = literal(actor.name);
        await notify(tx, [chat], (t) => t(`${name} unpaired this chat.`, `${name} 已解除本会话的配对。`));
      });
      return reply.status(204).send();
    },
  );
}
