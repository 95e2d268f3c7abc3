import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tidyAfterTest } from "./cleanup.ts";
import { startDutyroom } from "./dutyroom.ts";

/** A Dutyroom whose model calls the tool that the test names, and keeps the result as it saw it. */
export async function startToolRoom(toml: string) {
  let wanted: { name: string; args: object } | undefined;
  let result = "";
  const room = await startDutyroom({
    toml,
    script: ({ toolResults }) => {
      if (wanted && toolResults.length === 0) return { toolCalls: [wanted] };
      result = toolResults.join("\n");
      return "done";
    },
  });
  return Object.assign(room, {
    async use(name: string, args = {}) {
      wanted = { name, args };
      await room.ask("use it");
      return result;
    },
    /** The tools of MCP servers and APIs that the model is offered once it asks for them. */
    async offered() {
      wanted = { name: "find_tools", args: { query: "*__*" } };
      await room.ask("hello");
      return room.model.requests.at(-1)?.tools.filter((name) => name.includes("__")) ?? [];
    },
    toolsOf: (agent = "sre") => room.app.toolbox.toolsOf(room.app.roster.agents.get(agent)),
    logged: () => room.logs.map(({ msg }) => msg).join("\n"),
  });
}

export async function serveOnLoopback(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  tidyAfterTest(async () => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
