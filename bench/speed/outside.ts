import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export const ANSWER = "All is well.\n";

const event = (choices: object[], rest = {}) => `data: ${JSON.stringify({ id: "bench", choices, ...rest })}\n\n`;
const COMPLETION = [
  event([{ index: 0, delta: { role: "assistant", content: ANSWER } }]),
  event([{ index: 0, delta: {}, finish_reason: "stop" }]),
  event([], { usage: { prompt_tokens: 100, completion_tokens: 5 } }),
  "data: [DONE]\n\n",
].join("");

/** The chat and the model. They share the cores with what is measured, so they do as little as they can. */
export async function startOutside() {
  const awaited = new Map<string, (text: string) => void>();
  const model = { delayMs: 0, waiting: 0, mostWaiting: 0 };
  const server = createServer(async (request, response) => {
    if (request.url === "/chat") {
      const { kind, replyTo, text } = (await json(request)) as { kind: string; replyTo: string; text: string };
      if (kind === "answer") awaited.get(replyTo)?.(text);
      return response.end();
    }
    await once(request.resume(), "end");
    model.mostWaiting = Math.max(model.mostWaiting, ++model.waiting);
    if (model.delayMs > 0) await sleep(model.delayMs);
    model.waiting--;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(COMPLETION);
  }).listen({ port: 0, host: "127.0.0.1", backlog: 4096 });
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    model,
    answerTo: (id: string) =>
      new Promise<string>((resolve) => awaited.set(id, resolve)).finally(() => awaited.delete(id)),
    stop: () => server.close().closeAllConnections(),
  };
}

export type Outside = Awaited<ReturnType<typeof startOutside>>;
