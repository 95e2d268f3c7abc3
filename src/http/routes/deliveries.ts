import { eq } from "drizzle-orm";
import { z } from "zod";
import { audit } from "../../../core/audit/audit.ts";
import { withPlainSlashes } from "../../../core/chat/command-marks.ts";
import { byUuid, listOf, mappedPage, paging } from "../../../core/http/routes.ts";
import {
  accountSchema,
  addressSchema,
  cardSchema,
  imageSchema,
  messageKindSchema,
} from "../../../core/http/schemas.ts";
import { DELIVERY_STATES, type Delivery, outbox } from "../../../core/outbox/tables.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { addressOf, listDeliveries, retryDelivery } from "../../../gateway/outbox/deliveries.ts";
import type { Routes } from "../api.ts";

const filter = paging.extend({ state: z.enum(DELIVERY_STATES).optional() });

const tags = ["Channels"];

export const deliverySchema = z
  .object({
    id: z.string(),
    sessionId: z.string().nullable(),
    to: addressSchema,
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

const one = { tags, params: byUuid, response: { 200: deliverySchema } };

export function showDelivery(delivery: Delivery) {
  const { id, sessionId, kind, message, state, attempts, error, traceId, createdAt } = delivery;
  const text = withPlainSlashes(message.text);
  return { id, sessionId, to: addressOf(delivery), kind, ...message, text, state, attempts, error, traceId, createdAt };
}

export const deliveryRoutes: Routes = async (server, { runtime }) => {
  server.get(
    "/api/deliveries",
    {
      schema: {
        summary: "List failed and unknown deliveries, or those in a state",
        tags,
        querystring: filter,
        response: { 200: listOf(deliverySchema) },
      },
    },
    async ({ query: { state, cursor, limit } }) => {
      const rows = await listDeliveries(runtime.db, state ? [state] : ["unknown", "failed"], cursor, limit);
      return mappedPage(rows, limit, ({ position }) => position, showDelivery);
    },
  );

  server.get("/api/deliveries/:id", { schema: { summary: "One delivery", ...one } }, async ({ params }) => {
    const [delivery] = await runtime.db.select().from(outbox).where(eq(outbox.id, params.id));
    if (!delivery) throw new Refusal(404, "no_such_delivery", "No delivery has this id.");
    return showDelivery(delivery);
  });

  server.post(
    "/api/deliveries/:id/retry",
    { schema: { summary: "Send a delivery again", ...one } },
    async ({ params, actor }) => {
      const delivery = await transact(runtime, async (tx) => {
        const retried = await retryDelivery(tx, params.id);
        if (retried)
          await audit(tx, { actor, action: "delivery.retried", details: { id: retried.id, to: addressOf(retried) } });
        return retried;
      });
      if (!delivery) throw new Refusal(404, "no_such_delivery", "No failed or unknown delivery has this id.");
      return showDelivery(delivery);
    },
  );
};
