import { z } from "zod";
import { sendError } from "../../../core/http/errors.ts";
import { viewer } from "../../../core/http/routes.ts";
import type { Routes } from "../api.ts";
import { agentNamed } from "../call-tool.ts";
import { checkOrigin } from "../origin.ts";
import type { Editors } from "./editors.ts";
import { routeHandshakes } from "./upgrade.ts";

const schema = {
  summary: "ACP over WebSocket, for editors",
  tags: ["ACP"],
  querystring: z.object({ agent: z.string().optional().describe("Who answers; default: as routed for a chat") }),
  response: { 101: z.undefined().describe("The WebSocket is open") },
};

export const acpRoutes: Routes = async (server, services) => {
  const handshakes = routeHandshakes(server, "/acp");
  let editors: Promise<Editors> | undefined;
  server.addHook("preClose", async () => (await editors)?.close());

  server.get("/acp", { config: viewer, schema }, async (request, reply) => {
    const { raw, headers, query } = request;
    const { agent } = query;
    checkOrigin(headers.origin, services.config.server.public_url);
    if (agent !== undefined) agentNamed(services.roster, agent);
    const head = handshakes.get(raw);
    if (!head) {
      const remedy = "Connect with a WebSocket. A proxy in between must pass on the Upgrade and Connection headers.";
      return sendError(reply.header("upgrade", "websocket"), 426, "upgrade_required", `This is ACP. ${remedy}`);
    }
    const identify = () => services.access.authenticate(request);
    editors ??= import("./editors.ts").then(({ Editors }) => new Editors(services.reception));
    (await editors).accept(raw, head, { identify, agent });
    return reply.hijack();
  });
};
