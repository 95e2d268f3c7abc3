import { type IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { agentNamed } from "../../../agents/direct-calls/call.ts";
import type { Roster } from "../../../agents/roster/roster.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import { sendError } from "../../../core/http/errors.ts";
import { routesAbout, type Server } from "../../../core/http/routes.ts";
import type { Access } from "../../../gateway/access/access.ts";
import type { ApiIntake } from "../../../gateway/api/said.ts";
import { checkOrigin } from "../origin.ts";
import type { Editors } from "./editors.ts";

const { forViewers } = routesAbout("ACP");

const route = forViewers("ACP over WebSocket, for editors", {
  querystring: z.object({ agent: z.string().optional().describe("Who answers; default: as routed for a chat") }),
  response: { 101: z.undefined().describe("The WebSocket is open") },
});

interface Needs {
  apiIntake: ApiIntake;
  access: Access;
  roster: Roster;
  publicUrl?: string;
}

export const acpFeature = defineFeature({
  open: (_runtime, _config: unknown, needs: Needs) => ({ routes: (server) => acpRoutes(server, needs) }),
});

function acpRoutes(server: Server, { apiIntake, access, roster, publicUrl }: Needs): void {
  const handshakes = routeHandshakes(server, "/acp");
  let editors: Promise<Editors> | undefined;
  server.addHook("preClose", async () => (await editors)?.close());

  server.get("/acp", route, async (request, reply) => {
    const { raw, headers, query } = request;
    const { agent } = query;
    checkOrigin(headers.origin, publicUrl);
    if (agent !== undefined) agentNamed(roster, agent);
    const head = handshakes.get(raw);
    if (!head) {
      const remedy = "Connect with a WebSocket. A proxy in between must pass on the Upgrade and Connection headers.";
      return sendError(reply.header("upgrade", "websocket"), 426, "upgrade_required", `This is ACP. ${remedy}`);
    }
    const identify = () => access.authenticate(request);
    editors ??= import("./editors.ts").then(({ Editors }) => new Editors(apiIntake));
    (await editors).accept(raw, head, { identify, agent });
    return reply.hijack();
  });
}

/**
 * Sends WebSocket handshakes for `path` through the router, so they meet the hooks that any request meets.
 * Returns the bytes that followed each such handshake, by its request.
 */
function routeHandshakes(app: FastifyInstance, path: string): WeakMap<IncomingMessage, Buffer> {
  const handshakes = new WeakMap<IncomingMessage, Buffer>();
  app.server.on("upgrade", (request: IncomingMessage, socket: Socket, head: Buffer) => {
    const isOurs = request.url?.split("?")[0] === path && request.headers.upgrade?.toLowerCase() === "websocket";
    if (!isOurs) {
      // With a listener here, Node parses no body after any `Upgrade` header, and Java's client sends one for h2c.
      socket.unshift(Buffer.concat([headWithoutUpgrade(request), head]));
      return void app.server.emit("connection", socket);
    }
    handshakes.set(request, head);
    socket.on("error", () => socket.destroy());
    const refusal = new ServerResponse(request);
    refusal.shouldKeepAlive = false;
    refusal.assignSocket(socket);
    refusal.on("finish", () => socket.destroySoon());
    app.routing(request, refusal);
  });
  return handshakes;
}

function headWithoutUpgrade({ method, url, httpVersion, rawHeaders }: IncomingMessage): Buffer {
  const headers = rawHeaders.flatMap((name, at) =>
    at % 2 === 0 && name.toLowerCase() !== "upgrade" ? `${name}: ${rawHeaders[at + 1]}\r\n` : [],
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${headers.join("")}\r\n`, "latin1");
}
