// A stdio MCP server with the habits that a client must survive. It notes what happens to it in the file JOURNAL.
import { appendFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const note = (line) => appendFileSync(process.env.JOURNAL, `${line}\n`);
const say = (text) => ({ content: [{ type: "text", text }] });
const server = new Server({ name: "awkward", version: "1" }, { capabilities: { tools: { listChanged: true } } });

const tools = {
  "show.env": () => say(JSON.stringify(process.env)),
  crash: () => process.exit(1),
  refuse: () => ({ ...say("disk is locked"), isError: true }),
  hang: (signal) => new Promise(() => signal.addEventListener("abort", () => note("cancelled"))),
  async grow() {
    tools.grown = () => say("new");
    await server.sendToolListChanged();
    return say("grew");
  },
};

server.setRequestHandler("tools/list", ({ params }) => {
  if (!params?.cursor)
    return { tools: [{ name: "bad", inputSchema: { type: "object", $ref: "#/gone" } }], nextCursor: "2" };
  return { tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) };
});
server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
  note(params.name);
  return tools[params.name](mcpReq.signal);
});
note("started");
process.stdin.on("end", () => note("stopped"));
await server.connect(new StdioServerTransport());
