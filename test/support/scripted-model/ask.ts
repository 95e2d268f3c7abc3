import { afterAll, afterEach, beforeEach, expect } from "vitest";
import { type Model, ModelError, type ModelRequest, type Usage } from "../../../agents/models/model.ts";
import { createModel, profileSchema } from "../../../agents/models/profiles.ts";
import type { ToolCall, Turn } from "../../../core/sessions/conversation.ts";
import { type Script, type ScriptedReply, startScriptedModel, type Vendor } from "./server.ts";

/** Those that stream a call in fragments and give it an id, as all but Ollama do. */
export const VENDORS: Vendor[] = ["openai", "responses", "anthropic"];
export const user = (text: string): Turn => ({ role: "user", text });
export const resultOf = ({ id, name }: ToolCall, text = "97%"): Turn => ({
  role: "tool",
  callId: id,
  name,
  text,
  failed: false,
});
export const toolNamed = (name: string) => ({ name, description: `Reads ${name}`, jsonSchema: { type: "object" } });

/** A scripted server for one file of provider tests. A test fails if it leaves a refusal on the server's list. */
export async function providerBench() {
  const server = await startScriptedModel();
  beforeEach(() => {
    server.requests.length = 0;
    Object.assign(server, { contextWindow: 200_000, lacks: {}, aliases: {} });
  });
  afterEach(() => expect(server.refusals.splice(0)).toEqual([]));
  afterAll(() => server.stop());

  const modelOf = (vendor: Vendor, profile?: object) =>
    createModel("main", profileSchema.parse({ ...server.profile(vendor), ...profile }));

  function start(
    vendor: Vendor,
    reply: string | ScriptedReply | Script,
    options: Partial<ModelRequest> & { profile?: object; model?: Model; signal?: AbortSignal } = {},
  ) {
    const { profile, model = modelOf(vendor, profile), signal = new AbortController().signal, ...request } = options;
    server.script = typeof reply === "function" ? reply : () => reply;
    const heard = { text: "", restarts: 0, calls: [] as ToolCall[], spentInVain: [] as Usage[] };
    const replied = model.reply(
      { system: "You are on call.", turns: [user("Why?")], tools: [toolNamed("disk"), toolNamed("cpu")], ...request },
      {
        onText: (delta) => Object.assign(heard, { text: heard.text + delta }),
        onRestart: () => Object.assign(heard, { text: "", restarts: heard.restarts + 1 }),
        onToolCall: (call) => heard.calls.push(call),
        onSpentInVain: (usage) => heard.spentInVain.push(usage),
      },
      signal,
    );
    return { heard, replied };
  }

  return {
    server,
    start,
    modelOf,
    /** The body of the last request that reached the script. */
    sent: () => server.requests[server.requests.length - 1].raw,
    async ask(...args: Parameters<typeof start>) {
      const { heard, replied } = start(...args);
      return { ...(await replied), heard };
    },
    async failureOf(...args: Parameters<typeof start>): Promise<ModelError> {
      const outcome = await start(...args).replied.catch((error: unknown) => error);
      if (outcome instanceof ModelError) return outcome;
      throw new Error("Expected a ModelError", { cause: outcome });
    },
  };
}
