import type { Channel } from "../../core/chat/channel.ts";
import { callbackOf, intake, withRawBodies } from "../../core/http/callbacks.ts";
import { byName, listOf, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { checkSchema } from "../../core/http/schemas.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { checkChannel } from "./check.ts";
import type { Connections } from "./connection.ts";
import { channelSchema, reportChannels } from "./health.ts";

const { forViewers, forAdmins } = routesAbout("Channels");

export function runningChannel(connections: Connections, id: string): Channel {
  const connection = connections.get(id);
  if (connection) return connection.channel;
  throw new Refusal(404, "no_such_channel", `No running channel is named "${id}".`);
}

export function channelRoutes(
  server: Server,
  { db, directory, clock, redact }: Runtime,
  connections: Connections,
): void {
  server.get(
    "/api/channels",
    forViewers("List the channels and their states", { response: { 200: listOf(channelSchema) } }),
    async () => whole(await reportChannels(db, directory, clock.now())),
  );

  server.post(
    "/api/channels/:id/check",
    forAdmins("Try a channel's credentials", { params: byName, response: { 200: checkSchema } }),
    async ({ params }) => redact(await checkChannel(runningChannel(connections, params.id))),
  );

  withRawBodies(server, (raw) =>
    raw.post("/channels/:id", intake("A chat platform's callback"), async (request, reply) => {
      const { id } = request.params;
      const channel = connections.get(id)?.channel;
      if (!channel?.handleCallback) {
        const remedy = "Check its name, its mode, and the log for a missing secret.";
        throw new Refusal(404, "no_such_channel", `No running channel named "${id}" takes callbacks. ${remedy}`);
      }
      const { status, body } = await channel.handleCallback(callbackOf(request));
      return reply.status(status).send(body);
    }),
  );
}
