import { randomUUID } from "node:crypto";
import { and, eq, isNotNull } from "drizzle-orm";
import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import { withPlainSlashes } from "../../core/chat/command-marks.ts";
import { literal } from "../../core/chat/markdown.ts";
import { WAYS } from "../../core/chat/ways.ts";
import { theRow } from "../../core/db/rows.ts";
import { readPublishedImage } from "../../core/files/files.ts";
import {
  answerIn,
  byName,
  byUuid,
  listOf,
  mappedPage,
  paging,
  plainText,
  routesAbout,
  type Server,
} from "../../core/http/routes.ts";
import { accountSchema, addressSchema, cardSchema, imageSchema, messageKindSchema } from "../../core/http/schemas.ts";
import { post, type Saying } from "../../core/outbox/post.ts";
import { DELIVERY_STATES, type Delivery, outbox } from "../../core/outbox/tables.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import type { Connections } from "../connections/connection.ts";
import { runningChannel } from "../connections/routes.ts";
import { addressOf, listDeliveries, retryDelivery } from "./deliveries.ts";

const filter = paging.extend({ state: z.enum(DELIVERY_STATES).optional() });

const { forAnyone, forAdmins } = routesAbout("Channels");

const deliverySchema = z
  .object({
    id: z.string(),
    sessionId: z.string().nullable(),
    to: addressSchema,
    way: z.enum(WAYS).optional().describe("Set where it is no chat message. `to.chat` is then person:NAME"),
    kind: messageKindSchema,
    text: z.string().describe("Markdown"),
    card: cardSchema.optional(),
    image: imageSchema.optional(),
    ending: z.string().optional(),
    mentions: z.array(z.object({ name: z.string(), accounts: z.array(accountSchema) })).optional(),
    state: z.enum(DELIVERY_STATES),
    attempts: z.int(),
    error: z.string().nullable(),
    traceId: z.string(),
    createdAt: z.date(),
  })
  .meta({ id: "Delivery" });

const one = { params: byUuid, response: { 200: deliverySchema } };

function showDelivery(delivery: Delivery) {
  const { id, sessionId, kind, message, state, attempts, error, traceId, createdAt } = delivery;
  const text = withPlainSlashes(message.text);
  const [to, way] = [addressOf(delivery), delivery.way ?? undefined];
  return { id, sessionId, to, way, kind, ...message, text, state, attempts, error, traceId, createdAt };
}

export function deliveryRoutes(server: Server, runtime: Runtime, connections: Connections): void {
  server.get(
    "/api/deliveries",
    forAdmins("List failed and unknown deliveries, or those in a state", {
      querystring: filter,
      response: { 200: listOf(deliverySchema) },
    }),
    async ({ query: { state, cursor, limit } }) => {
      const rows = await listDeliveries(runtime.db, state, cursor, limit);
      return mappedPage(rows, limit, ({ position }) => position, showDelivery);
    },
  );

  server.get("/api/deliveries/:id", forAdmins("One delivery", one), async ({ params }) => {
    const [delivery] = await runtime.db.select().from(outbox).where(eq(outbox.id, params.id));
    if (!delivery) throw new Refusal(404, "no_such_delivery", "No delivery has this id.");
    return showDelivery(delivery);
  });

  server.post("/api/deliveries/:id/retry", forAdmins("Send a delivery again", one), async ({ params, actor }) => {
    const delivery = await transact(runtime, async (tx) => {
      if ((await tx.$count(outbox, and(eq(outbox.id, params.id), isNotNull(outbox.way)))) > 0) {
        const remedy = "Its escalation has gone on to the next way. To try a contact, send /page me.";
        throw new Refusal(409, "never_repeated", `A push, mail, SMS or call is never made again. ${remedy}`);
      }
      const retried = await retryDelivery(tx, params.id);
      if (retried)
        await audit(tx, { actor, action: "delivery.retried", details: { id: retried.id, to: addressOf(retried) } });
      return retried;
    });
    if (!delivery) throw new Refusal(404, "no_such_delivery", "No failed or unknown delivery has this id.");
    return showDelivery(delivery);
  });

  server.post(
    "/api/channels/:id/test",
    forAdmins("Send a test message", {
      description: "Follow it at /api/deliveries/{id}.",
      params: byName,
      body: z.strictObject({ chat: plainText.trim().min(1).max(500).describe("A chat's id, or @ and a user's id") }),
      response: { 202: deliverySchema },
    }),
    async ({ params: { id }, body: { chat }, actor }, reply) => {
      runningChannel(connections, id);
      const [to, tag, name] = [{ channel: id, chat }, randomUUID(), literal(actor.name)];
      const say: Saying = (t) =>
        t(`A test message from ${name}. Dutyroom can post here.`, `来自 ${name} 的测试消息：值班室可以在这里发消息。`);
      const delivery = await transact(runtime, async (tx) => {
        await post(tx, { to: [to], kind: "notice", say, tag });
        await audit(tx, { actor, action: "channel.tested", details: { to } });
        return theRow(await tx.select().from(outbox).where(eq(outbox.tag, tag)));
      });
      return reply.status(202).send(showDelivery(delivery));
    },
  );

  // The link that stands in for an image where a platform cannot show one. Its random id is its only key.
  server.get(
    "/files/:id",
    forAnyone("An image that a chat links to", { params: byUuid, response: answerIn("image/png") }),
    async ({ params }, reply) => {
      const image = await readPublishedImage(runtime.db, params.id, runtime.clock.now());
      if (!image?.mediaType) throw new Refusal(404, "no_such_file", "This link is wrong, or has expired.");
      return reply.type(image.mediaType).header("x-content-type-options", "nosniff").send(image.content);
    },
  );
}
