import { Console } from "node:console";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";
import { keepAlive } from "../../core/net/heartbeat.ts";
import { parseJson } from "../../core/util/json.ts";
import { refusalIn, unreachable } from "../client/client.ts";
import type { ServerCard } from "../client/send.ts";
import type { Flags } from "./flags.ts";
import { withClient } from "./with-client.ts";

/** Carries an editor's lines to the server's `/acp` and back, so both ways in have the one agent. */
export async function run({ config, agent }: Flags): Promise<void> {
  // A plugin or a library that prints must not break the protocol.
  globalThis.console = new Console(process.stderr);
  await withClient(config, async ({ card }) => {
    const socket = await dial(card, agent);
    const editor = createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY });
    const unanswered = new Set<unknown>();
    let hasLeft = false;
    const hangUpIfDone = () => hasLeft && unanswered.size === 0 && socket.close();

    editor.on("line", (line) => {
      const { id, method } = envelopeOf(line);
      // An editor that leaves wants no answer to a prompt, and hanging up is what stops its run.
      if (id !== undefined && method && method !== "session/prompt") unanswered.add(id);
      if (line.trim()) socket.send(line);
    });
    socket.on("message", (data) => {
      process.stdout.write(`${data}\n`);
      const { id, method } = envelopeOf(String(data));
      // An error about a message that could not be read has a null id.
      if (id === null) unanswered.clear();
      if (!method) unanswered.delete(id);
      hangUpIfDone();
    });
    editor.on("close", () => {
      hasLeft = true;
      hangUpIfDone();
    });
    for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => editor.close());

    const [, reason] = await once(socket, "close");
    if (!hasLeft || unanswered.size > 0) throw new Error(`The connection to ${card.url} closed. ${reason}`.trim());
  });
}

/** The server answers a line that is not JSON with a parse error. */
const envelopeOf = (line: string): { id?: unknown; method?: unknown } => parseJson(line) ?? {};

function dial({ url, key }: ServerCard, agent: string | undefined): Promise<WebSocket> {
  const address = `${url}/acp${agent === undefined ? "" : `?${new URLSearchParams({ agent })}`}`;
  const socket = new WebSocket(address, { headers: { authorization: `Bearer ${key}` } });
  keepAlive(socket);
  return new Promise((resolve, reject) => {
    socket.on("open", () => resolve(socket));
    socket.on("error", (error) => reject(unreachable(url, error)));
    socket.on("unexpected-response", async (_, answer) => reject(await refusalIn(answer, url)));
  });
}
