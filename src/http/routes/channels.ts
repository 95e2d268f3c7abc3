import { randomUUID } from "node:crypto";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { audit } from "../../../core/audit/audit.ts";
import { literal } from "../../../core/chat/markdown.ts";
import { theRow } from "../../../core/db/rows.ts";
import { readPublishedImage } from "../../../core/files/files.ts";
import { answerIn, byName, byUuid, listOf, plainText, viewer, whole } from "../../../core/http/routes.ts";
import { post, type Saying } from "../../../core/outbox/post.ts";
import { outbox } from "../../../core/outbox/tables.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { checkChannel } from "../../../gateway/connections/check.ts";
import { reportChannels } from "../../../gateway/connections/health.ts";
import { CHANNEL_STATES } from "../../../gateway/connections/tables.ts";
import type { Routes } from "../api.ts";
import { deliverySchema, showDelivery } from "./deliveries.ts";

const tags = ["Channels"];

export const channelSchema = z
  .object({
    id: z.string(),
    type: z.string(),
    state: z.enum([...CHANNEL_STATES, "stopped"]),
    since: z.date().optional(),
    lastError: z.string().optional(),
    lastErrorAt: z.date().optional(),
    pending: z.int().describe("Messages that wait to be sent"),
    quota: z.object({ used: z.int(), limit: z.int() }).optional(),
  })
  .meta({ id: "Channel" });

export const checkSchema = z
  .object({ result: z.enum(["ok", "failed", "unchecked"]), detail: z.string() })
  .meta({ id: "Check" });

export const channelRoutes: Routes = async (server, { runtime, gateway }) => {
  const { db, directory, clock, redact } = runtime;

  function running(id: string) {
    const connection = gateway.connections.get(id);
    if (!connection) throw new Refusal(404, "no_such_channel", `No running channel is named "${id}".`);
    return connection.channel;
  }

  server.get(
    "/api/channels",
    {
      config: viewer,
      schema: { summary: "List the channels and their states", tags, response: { 200: listOf(channelSchema) } },
    },
    async () => whole(await reportChannels(db, directory, clock.now())),
  );

  server.post(
    "/api/channels/:id/check",
    { schema: { summary: "Try a channel's credentials", tags, params: byName, response: { 200: checkSchema } } },
    async ({ params }) => redact(await checkChannel(running(params.id))),
  );

  server.post(
    "/api/channels/:id/test",
    {
      schema: {
        summary: "Send a test message",
        description: "Follow it at /api/deliveries/{id}.",
        tags,
        params: byName,
        body: z.strictObject({ chat: plainText.trim().min(1).max(500).describe("A chat's id, or @ and a user's id") }),
        response: { 202: deliverySchema },
      },
    },
    async ({ params: { id }, body: { chat }, actor }, reply) => {
      running(id);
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
    {
      config: { role: "public" },
      schema: { summary: "An image that a chat links to", tags, params: byUuid, response: answerIn("image/png") },
    },
    async ({ params }, reply) => {
      const image = await readPublishedImage(db, params.id, clock.now());
      if (!image?.mediaType) throw new Refusal(404, "no_such_file", "This link is wrong, or has expired.");
      return reply.type(image.mediaType).header("x-content-type-options", "nosniff").send(image.content);
    },
  );
};
