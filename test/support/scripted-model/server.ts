import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { anthropic } from "./anthropic.ts";
import { applyMakersRules } from "./makers.ts";
import { ollama } from "./ollama.ts";
import { openAi } from "./openai.ts";
import { responses } from "./responses.ts";
import {
  type Answer,
  type Dialect,
  demand,
  type IssuedReasoning,
  type Script,
  type ScriptedReply,
  type ScriptedRequest,
  type Vendor,
} from "./script.ts";

export { anthropicBlock } from "./anthropic.ts";
export { openAiChunk } from "./openai.ts";
export { responseItem } from "./responses.ts";
export type { Script, ScriptedReply, ScriptedRequest, Vendor };

const DIALECTS: Record<string, Dialect> = {
  "/v1/chat/completions": openAi,
  "/v1/responses": responses,
  "/v1/messages": anthropic,
  "/api/chat": ollama,
};

const PROVIDERS = {
  openai: { provider: "openai_compatible" },
  responses: { provider: "openai", api: "responses" },
  anthropic: { provider: "anthropic" },
  ollama: { provider: "ollama" },
};

/** A loopback server that speaks each vendor's protocol, refuses what it and the model's maker refuse, and says what `script` says. */
export async function startScriptedModel(script: Script = () => "OK") {
  const issued: IssuedReasoning = new Map();
  const server = createServer((incoming, response) => void serve(incoming, response));
  server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 });
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const model = {
    url,
    apiKey: "sk-scripted-model-key",
    /** Replace it at any time. */
    script,
    /** In tokens of four characters. A longer prompt is refused. */
    contextWindow: 200_000,
    /** The protocols that it does not serve, as a proxy may not, each with its answer there. */
    lacks: {} as Partial<Record<Vendor, ScriptedReply>>,
    /** A gateway's names for models, each with the model behind it. */
    aliases: {} as Record<string, string>,
    /** The requests that reached the script. */
    requests: [] as ScriptedRequest[],
    /** Why each of the others was refused, and what a script threw. Most tests expect none. */
    refusals: [] as string[],
    /** The keys of a `[profiles.*]` table that points here. */
    profile: (vendor: Vendor = "openai") => ({
      ...PROVIDERS[vendor],
      model_id: `scripted-${vendor}`,
      base_url: vendor === "openai" || vendor === "responses" ? `${url}/v1` : url,
      api_key: model.apiKey,
    }),
    /** Ends with a newline, so that more keys can follow. */
    profileToml(id: string, vendor: Vendor = "openai"): string {
      const keys = Object.entries(model.profile(vendor)).map(([key, value]) => `${key} = "${value}"\n`);
      return `[profiles.${id}]\n${keys.join("")}`;
    },
    async stop(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const dialect = DIALECTS[incoming.url ?? ""];
    const left = new AbortController();
    response.on("close", () => response.writableEnded || left.abort());
    const lacked = dialect && model.lacks[dialect.vendor];
    if (lacked) return fail(openAi, response, lacked);
    let status = 404;
    let modelId: string | undefined;
    try {
      demand(dialect && incoming.method === "POST", `Unknown request URL: ${incoming.method} ${incoming.url}`);
      status = 401;
      demand(dialect.keyOf(incoming.headers) === model.apiKey, "Incorrect API key provided.");
      status = 400;
      const request = await readRequest(dialect, incoming, issued, left.signal, model.aliases);
      modelId = request.model;
      applyMakersRules(request);
      const tokens = promptTokens(request);
      demand(tokens <= model.contextWindow, dialect.overflowMessage(tokens, model.contextWindow));
      model.requests.push(request);
      status = 500;
      const reply = await model.script(request);
      await respond(dialect, request, typeof reply === "string" ? { text: reply } : reply, response, issued);
    } catch (error) {
      if (left.signal.aborted || incoming.readableAborted) return;
      const message = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
      model.refusals.push(message);
      if (response.headersSent) response.destroy();
      else fail(dialect ?? openAi, response, { status, error: message }, modelId);
    }
  }

  return model;
}

async function readRequest(
  dialect: Dialect,
  incoming: IncomingMessage,
  issued: IssuedReasoning,
  signal: AbortSignal,
  aliases: Record<string, string>,
): Promise<ScriptedRequest> {
  const raw = z.record(z.string(), z.unknown()).parse(await json(incoming));
  const view = dialect.read({ ...raw, model: aliases[String(raw.model)] ?? raw.model }, issued);
  const asked = view.turns.findLastIndex((turn) => turn.role === "user");
  return {
    ...view,
    vendor: dialect.vendor,
    lastUserText: view.turns[asked]?.text ?? "",
    toolResults: view.turns.slice(asked + 1).flatMap((turn) => (turn.role === "tool" ? turn.text : [])),
    images: view.turns.flatMap((turn) => (turn.role === "user" && turn.images) || []),
    headers: incoming.headers,
    raw,
    signal,
  };
}

/** Deliberately not the product's estimate, which tests check against it. */
function tokensIn(value: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value, (key, inner) => (key === "base64" ? "" : inner))) / 4);
}

const promptTokens = ({ system, turns, raw }: ScriptedRequest) => tokensIn([system, turns, raw.tools]);

function fail(
  dialect: Dialect,
  response: ServerResponse,
  { status = 500, headers, error = "Scripted failure" }: ScriptedReply,
  modelId?: string,
): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(typeof error === "string" ? dialect.errorBody(status, error, modelId) : error));
}

function answerOf(request: ScriptedRequest, reply: ScriptedReply): Answer {
  const { text = [], toolCalls = [], reasoning } = reply;
  const counted = {
    inputTokens: promptTokens(request),
    outputTokens: tokensIn([text, toolCalls, reasoning]),
    cachedTokens: 0,
  };
  return {
    model: request.model,
    text: typeof text === "string" ? (text.match(/.{1,24}/gsu) ?? []) : text,
    calls: toolCalls.map(({ id = `call_${randomBytes(8).toString("hex")}`, name, args = {} }) => ({
      id,
      name,
      json: typeof args === "string" ? args : JSON.stringify(args),
    })),
    reasoning,
    usage: reply.usage === null ? undefined : { ...counted, ...reply.usage },
    cutOff: reply.cutOff ?? false,
  };
}

async function respond(
  dialect: Dialect,
  request: ScriptedRequest,
  reply: ScriptedReply,
  response: ServerResponse,
  issued: IssuedReasoning,
): Promise<void> {
  if (reply.status) return fail(dialect, response, reply, request.model);
  const send = async (events: (object | Promise<unknown>)[]) => {
    for (const event of events) {
      if (event instanceof Promise) await event;
      else response.write(dialect.frame(event));
    }
  };
  const answer = answerOf(request, reply);
  const { model, reasoning } = answer;
  if (reasoning) for (const call of answer.calls) issued.set(call.id, { model, reasoning });
  response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
  await send(reply.chunks ?? dialect.content(answer));
  await reply.holdAfterToolCalls;
  if (reply.cut === "stall") return;
  // Closing the socket under the response delivers what was written, but not the end of the body.
  if (reply.cut === "reset") return void response.write("\n", () => response.socket?.end());
  if (reply.error) await send([typeof reply.error === "string" ? dialect.errorBody(500, reply.error) : reply.error]);
  if (reply.cut || reply.error) return void response.end();
  if (!reply.chunks) await send(dialect.ending(answer, request.raw));
  response.end(dialect.lastFrame);
}
