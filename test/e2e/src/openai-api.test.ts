import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, Output, stepCountIs, streamText, tool } from "ai";
import OpenAI from "openai";
import { zodResponseFormat, zodTextFormat } from "openai/helpers/zod";
import { expect, it, vi } from "vitest";
import { z } from "zod";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { alert, startWatch } from "../../support/alerts.ts";
import { idIn, restarter, restartTool } from "../../support/approvals.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, type Dutyroom, install, startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import type { Script } from "../../support/scripted-model/script.ts";
import { cluster, describeInBothModes, quickestMode } from "../../support/stores.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const model = "sre";
const user = (content: string) => ({ role: "user" as const, content });
const asking = (text: string) => ({ model, messages: [user(text)] });
const clientOf = (room: Pick<Dutyroom, "app">, apiKey = ADMIN_TOKEN) =>
  new OpenAI({ baseURL: `${room.app.url}/v1`, apiKey });
const lastShown = (room: Dutyroom) =>
  room.model.requests.at(-1)?.turns.map(({ text }) => text.replace(/^\[\w+, \S+\] /, ""));
const weather = { name: "weather", parameters: { type: "object", properties: { city: { type: "string" } } } };

async function streamed(room: Dutyroom, body: object, path = "/v1/chat/completions") {
  const text = await (await room.post(path, { ...body, stream: true }, ADMIN_TOKEN)).text();
  return [...text.matchAll(/^data: (.*)$/gm)].map(([, data = ""]) => (data === "[DONE]" ? data : JSON.parse(data)));
}

const helper: Script = ({ lastUserText, toolResults, system }) => {
  const usage = { inputTokens: 100, outputTokens: 7, cachedTokens: 40 };
  if (system.includes("must be JSON")) return '```json\n{"healthy":true}\n```';
  if (toolResults.length > 0) return { text: ["It is ", "now ", toolResults[0]?.slice(0, 5) ?? ""], usage };
  if (lastUserText.includes("weather")) return { toolCalls: [{ name: "weather", args: { city: "Oslo" } }], usage };
  if (lastUserText.includes("memory")) return { text: "Let me look.", toolCalls: [{ name: "host_memory" }], usage };
  return { text: ["All ", "is ", "well"], usage };
};

describeInBothModes("the OpenAI-compatible API", (mode) => {
  it("serves the official client and the AI SDK, with their own tools and formats", async () => {
    const room = await startDutyroom({ mode, script: helper });
    const client = clientOf(room);
    expect((await client.models.list()).data.map(({ id }) => id)).toEqual(["sre", "sre:no-tools"]);
    expect((await client.models.retrieve("sre:no-tools")).id).toBe("sre:no-tools");

    const checked = await client.chat.completions.create(asking("memory?"));
    expect(checked.choices).toMatchObject([
      { finish_reason: "stop", message: { content: expect.stringMatching(/^It is now/) } },
    ]);
    expect(checked.usage).toEqual({
      ...{ prompt_tokens: 200, completion_tokens: 14, total_tokens: 214 },
      prompt_tokens_details: { cached_tokens: 80 },
    });
    expect(await client.chat.completions.stream(asking("hi")).finalContent()).toBe("All is well");
    const own = { ...weather, description: "", parse: JSON.parse, function: ({ city }) => `${city}!` };
    const runner = client.chat.completions.runTools({
      ...{ ...asking("weather?"), stream: true },
      tools: [{ type: "function", function: own }],
    });
    expect(await runner.finalContent()).toBe("It is now Oslo!");
    expect(room.model.requests.at(-1)?.turns.map(({ role }) => role)).toEqual(["user", "assistant", "tool"]);

    const health = z.object({ healthy: z.boolean() });
    const parsed = await client.chat.completions.parse({
      ...asking("ok?"),
      response_format: zodResponseFormat(health, "h"),
    });
    expect(parsed.choices[0]?.message.parsed).toEqual({ healthy: true });
    const formatted = { model, input: "ok?", text: { format: zodTextFormat(health, "h") } };
    expect((await client.responses.parse(formatted)).output_parsed).toEqual({ healthy: true });

    const tools = [{ type: "function" as const, ...weather, strict: false }];
    const called = await client.responses.stream({ model, input: "weather?", tools }).finalResponse();
    expect(called.output).toMatchObject([{ type: "function_call", name: "weather", arguments: '{"city":"Oslo"}' }]);
    const { call_id } = called.output[0] as OpenAI.Responses.ResponseFunctionToolCall;
    const input = [{ type: "function_call_output" as const, call_id, output: "sunny" }];
    const answering = client.responses.stream({ model, input, tools, previous_response_id: called.id });
    const deltas: string[] = [];
    answering.on("response.output_text.delta", ({ delta }) => deltas.push(delta));
    expect(await answering.finalResponse()).toMatchObject({ status: "completed", usage: { total_tokens: 107 } });
    expect(deltas.join("")).toBe("It is now sunny");

    const settings = { includeUsage: true, supportsStructuredOutputs: true };
    const sre = createOpenAICompatible({ name: "duty", baseURL: client.baseURL, apiKey: ADMIN_TOKEN, ...settings })(
      model,
    );
    const forecast = tool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => `${city}?` });
    const stream = streamText({
      model: sre,
      prompt: "weather?",
      tools: { weather: forecast },
      stopWhen: stepCountIs(2),
    });
    expect(await stream.text).toBe("It is now Oslo?");
    expect(await stream.totalUsage).toMatchObject({ inputTokens: 200, outputTokens: 14 });
    const object = await generateText({ model: sre, prompt: "ok?", output: Output.object({ schema: health }) });
    expect(object.output).toEqual({ healthy: true });
  });
});

it("takes parts, images, unknown fields and a resent history, and doubles nothing", async () => {
  const room = await startDutyroom({ script: helper });
  const client = clientOf(room);
  const image = { type: "image_url" as const, image_url: { url: `data:image/png;base64,${PNG}` } };
  const first = { role: "user" as const, content: [{ type: "text" as const, text: "one" }, image] };
  const said = { role: "assistant" as const, content: "All is well" };
  const messages = [{ role: "system" as const, content: "Be a pirate." }, first, said, user("two")];
  const unknown = { chat_id: 7, n: 1, frequency_penalty: 0, stop: "END", temperature: 0.25, max_tokens: 50 };
  const shown = ["one\n\n[Attached image image]", "All is well", "two"];
  const headers = { "x-session-id": "night/1" };
  for (const options of [{}, {}, { headers }]) {
    await client.chat.completions.create({ model, messages, ...unknown }, options);
    expect(lastShown(room)).toEqual(shown);
  }
  expect(room.model.requests.at(-1)).toMatchObject({
    system: expect.stringContaining("Be a pirate."),
    images: [{ mediaType: "image/png", base64: PNG }],
    raw: { temperature: 0.25, max_tokens: 50, stop: ["END"] },
  });
  await client.chat.completions.create({ model, messages: [...messages, said, user("three")] }, { headers });
  await client.chat.completions.create(asking("four"), { headers });
  expect(lastShown(room)).toEqual([...shown, "All is well", "three", "All is well", "four"]);

  const root = await client.responses.create({ model, input: "root" });
  for (const input of ["left", "right"]) {
    await client.responses.create({ model, input, previous_response_id: root.id });
    expect(lastShown(room)).toEqual(["root", "All is well", input]);
  }
  const other = clientOf(room, (await room.api("/api/keys", { name: "other", role: "viewer" })).key);
  await other.chat.completions.create(asking("mine"), { headers });
  expect(lastShown(room)).toEqual(["mine"]);
  const stolen = other.responses.create({ model, input: "go on", previous_response_id: root.id });
  await expect(stolen).rejects.toMatchObject({ status: 404, code: "previous_response_not_found" });

  const remote = [{ role: "user", content: [{ type: "image_url", image_url: { url: `${room.app.url}/a.png` } }] }];
  const refusals: [object, number, RegExp][] = [
    [{ n: 2 }, 400, /^n is not supported/],
    [{ logprobs: true }, 400, /^logprobs is not/],
    [{ tools: [{ type: "web_search" }] }, 400, /^tools of type web_search/],
    [{ tool_choice: "required" }, 400, /^tool_choice demands/],
    [{ messages: remote }, 400, /^image_url by address/],
    [{ messages: [said] }, 400, /nothing to answer/],
    [{ messages: [{ role: "tool", tool_call_id: "x", content: "" }] }, 400, /No call has the id x/],
    [{ messages: [{ role: "user", content: 5 }] }, 400, /content.*text or a list of parts/],
    [{ model: "gpt-4o" }, 404, /sre, sre:no-tools/],
  ];
  for (const [change, status, message] of refusals) {
    const response = await room.post("/v1/chat/completions", { ...asking("hi"), ...change }, ADMIN_TOKEN);
    const error = { message: expect.stringMatching(message), type: expect.any(String), code: expect.any(String) };
    expect([response.status, await response.json()]).toEqual([status, { error }]);
  }
});

it("streams one id, the role, a finish reason, usage if asked and [DONE], and keeps its own calls to itself", async () => {
  const room = await startDutyroom({ script: helper });
  const chunks = await streamed(room, { ...asking("memory?"), stream_options: { include_usage: true } });
  expect(chunks.pop()).toBe("[DONE]");
  expect(new Set(chunks.map(({ id }) => id)).size).toBe(1);
  expect(chunks.pop()).toMatchObject({ choices: [], usage: { total_tokens: 214 } });
  expect(chunks[0].choices[0].delta.role).toBe("assistant");
  expect(chunks.map(({ choices }) => choices[0].finish_reason ?? "").join("|")).toMatch(/^\|+stop$/);
  const text = chunks.map(({ choices }) => choices[0].delta.content ?? "").join("");
  expect(text).toMatch(/^Let me look\.\s+It is now \S+\s?$/);
  expect(JSON.stringify(chunks)).not.toMatch(/tool_calls|host_memory|dutyroom/);

  const withEvents = await streamed(room, { ...asking("memory?"), dutyroom: { events: true } });
  expect(JSON.stringify(withEvents)).not.toContain("usage");
  const steps = withEvents.flatMap(({ dutyroom }) => (dutyroom?.callId ? `${dutyroom.kind} ${dutyroom.name}` : []));
  expect(steps).toEqual(["tool host_memory", "tool_end host_memory"]);
  const request = { model, input: "memory?", dutyroom: { events: true } };
  expect((await clientOf(room).responses.stream(request).finalResponse()).status).toBe("completed");
});

it("reports a failure as an error even after the 200, and a cut-off answer as length", async () => {
  const room = await startDutyroom({
    toml: "[limits]\ndaily_tokens = 900000",
    script: ({ lastUserText, turns }) => {
      if (lastUserText.includes("long")) return { text: "It began when", cutOff: true };
      if (lastUserText.includes("dear")) return { text: "Yes", usage: { inputTokens: 900_000 } };
      if (turns[0]?.text.includes("stubborn")) return '{"healthy":"very"}';
      if (turns[0]?.text.includes("tangled")) return JSON.stringify(`${"a".repeat(60)}!`);
      return { status: 400, error: "the model fell over" };
    },
  });
  const client = clientOf(room);
  const chunks = await streamed(room, asking("hi"));
  expect(chunks.slice(1)).toMatchObject([{ error: { code: "run_failed", type: "server_error" } }]);
  await expect(client.chat.completions.stream(asking("hi")).finalContent()).rejects.toThrow(/fell over/);
  await expect(client.responses.stream({ model, input: "hi" }).finalResponse()).rejects.toThrow(/fell over/);
  await expect(client.chat.completions.create(asking("hi"))).rejects.toMatchObject({ status: 502 });
  expect(room.model.requests).toHaveLength(4);

  const response_format = zodResponseFormat(z.object({ healthy: z.boolean() }), "h");
  await expect(client.chat.completions.create({ ...asking("stubborn"), response_format })).rejects.toThrow(/not fit/);
  const format = { type: "json_schema" as const, name: "s", schema: { type: "string", pattern: "^(a+)+$" } };
  await expect(client.responses.create({ model, input: "tangled", text: { format } })).rejects.toThrow(/not fit/);
  const lookahead = { format: { ...format, schema: { type: "string", pattern: "^(?!a)" } } };
  await expect(client.responses.create({ model, input: "hi", text: lookahead })).rejects.toThrow(/400.*no lookarounds/);
  expect((await streamed(room, asking("long"))).at(-2).choices[0].finish_reason).toBe("length");
  expect((await client.responses.create({ model, input: "long" })).status).toBe("incomplete");
  await client.chat.completions.create(asking("dear"));
  await expect(client.chat.completions.create(asking("dear"))).rejects.toMatchObject({ status: 429 });
});

it("sends each event at once, keeps a quiet stream alive, and stops the run when the client leaves", async () => {
  const never = gate();
  const room = await startDutyroom({ script: () => ({ text: "Still working ", holdAfterToolCalls: never.opened }) });
  const timers = vi.spyOn(globalThis, "setInterval");
  const response = await room.post("/v1/chat/completions", { ...asking("hi"), stream: true }, ADMIN_TOKEN);
  const keepAlive = timers.mock.calls.find(([tick]) => tick.name === "keepAlive");
  timers.mockRestore();
  expect(response.headers.get("cache-control")).toContain("no-transform");
  expect(keepAlive?.[1]).toBeLessThan(30_000);

  let heard = "";
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    heard += text;
    if (heard.includes("\n: keep-alive\n\n")) break;
    if (heard.includes("Still working")) keepAlive?.[0]();
  }
  expect(heard).toMatch(/Still working.*\n: keep-alive/s);
  await expect.poll(() => room.model.requests[0]?.signal.aborted).toBe(true);
  const run = `/api/runs/${response.headers.get("x-run-id")}`;
  await expect.poll(async () => (await room.api(run)).reply?.ending).toBe("cancelled");
});

it("shows an approval in the reply and takes its answer next, but never from housekeeping or a viewer", async () => {
  const restart = restartTool();
  const room = await startDutyroom({
    toml: restart.toml,
    script(request) {
      if (request.tools.length === 0) return "A title";
      return request.system.includes("must be JSON") && request.toolResults.length > 0 ? "{}" : restarter(request);
    },
  });
  const say = async (messages: OpenAI.ChatCompletionMessageParam[], name = model, key = ADMIN_TOKEN) =>
    (await clientOf(room, key).chat.completions.stream({ model: name, messages }).finalContent()) ?? "";
  const text = await say([user("restart api")]);
  expect(text).toMatch(/Approve restart\?.*"name": "api"/s);
  const answered = [
    user("restart api"),
    { role: "assistant" as const, content: text },
    user(`/approve ${idIn({ text })}`),
  ];

  for (const messages of [answered, [user("Name this chat: restart api")]]) {
    expect(await say(messages, "sre:no-tools")).toBe("A title");
  }
  const { key } = await room.api("/api/keys", { name: "reader", role: "viewer" });
  expect(await say(answered, model, key)).toContain("needs the operator role");
  expect((await room.api("/api/approvals")).items).toHaveLength(1);
  expect(restart.runs()).toEqual([]);

  expect(await say(answered)).toMatch(/^Approved by admin\..*restarted api.*All is well now/s);
  expect(await say(answered)).toContain("That request is closed");

  const asJson = (text: string) =>
    room.api("/v1/chat/completions", { ...asking(text), response_format: { type: "json_object" } });
  const { choices, dutyroom } = await asJson("restart db");
  expect(choices[0].message.content).toBe("{}");
  expect(dutyroom.events).toMatchObject([{ approval: { tool: "restart", args: { name: "db" }, state: "pending" } }]);
  const second = dutyroom.events[0].approval.id;
  expect((await asJson(`/approve ${second}`)).error.message).toMatch(/^response_format.*without one/);
  expect(await say([user(`/deny ${second}`)])).toBe("Denied. Nothing was run.");
  expect(restart.runs()).toEqual(["api"]);
});

it("passes response_format on, though not while it would keep the model from the agent's tools", async () => {
  const room = await startDutyroom({ script: ({ raw }) => (raw.response_format ? '{"healthy":true}' : "It is well.") });
  const response_format = zodResponseFormat(z.object({ healthy: z.boolean() }), "h");
  for (const model of ["sre", "sre:no-tools"]) {
    const { choices } = await clientOf(room).chat.completions.parse({ ...asking("Well?"), model, response_format });
    expect(choices[0]?.message.parsed).toEqual({ healthy: true });
  }
  const held = {
    tools: [],
    raw: { response_format: { json_schema: { strict: true, schema: response_format.json_schema.schema } } },
  };
  expect(room.model.requests).toMatchObject([{ tools: expect.toSatisfy((tools) => tools.length > 0) }, held, held]);
});

it("holds the model to tool_choice, and returns one call when parallel calls are off", async () => {
  const calls = ["Oslo", "Rome"].map((city) => ({ name: "weather", args: { city } }));
  const room = await startDutyroom({ script: ({ turns }) => (turns.length === 1 ? "No need" : { toolCalls: calls }) });
  const request = { ...asking("hi"), tools: [{ type: "function" as const, function: weather }] };
  const { completions } = clientOf(room).chat;
  const { choices } = await completions.create({ ...request, tool_choice: "required", parallel_tool_calls: false });
  expect(choices[0]?.finish_reason).toBe("tool_calls");
  expect(choices[0]?.message.tool_calls).toMatchObject([{ function: { arguments: '{"city":"Oslo"}' } }]);
  expect(room.model.requests[0].raw.tool_choice).toBe("required");
  const tool_choice = { type: "function" as const, function: { name: "weather" } };
  for (const [model, sent] of [
    ["sre", "required"],
    ["sre:no-tools", tool_choice],
  ] as const) {
    await completions.create({ ...request, model, tool_choice });
    expect(room.model.requests.at(-1)?.raw.tool_choice).toEqual(sent);
  }
  await completions.create({ ...request, tool_choice: "none" });
  expect(room.model.requests.at(-1)?.tools).not.toContain("weather");
});

it("speaks in an incident only when asked to, and brings no private history into it", async () => {
  const { room, firing } = await startWatch({ script: helper });
  await firing(alert("DiskFull"));
  const messages = [user("my own notes"), { role: "assistant", content: "Noted" }, user("#1 status?")];
  await room.api("/v1/chat/completions", { model, messages });
  expect(lastShown(room)).toEqual(["my own notes", "Noted", "#1 status?"]);

  const joining = { model, messages: [...messages.slice(0, 2), user("any news?")], dutyroom: { incident: 1 } };
  expect((await room.api("/v1/chat/completions", joining)).choices[0].message.content).toBe("All is well");
  expect(lastShown(room)?.join()).toMatch(/DiskFull.*any news\?/s);
  expect(lastShown(room)?.join()).not.toContain("my own notes");
  await room.heard(({ kind, text }) => kind === "relay" && text.includes("Answer to admin"));
  const { key } = await room.api("/api/keys", { name: "reader", role: "viewer" });
  expect((await room.post("/v1/chat/completions", joining, key)).status).toBe(403);
});

it.runIf(quickestMode === cluster)("streams, counts a team's tokens and stops with the worker apart", async () => {
  const heardFirst = gate();
  const usage = { inputTokens: 100, outputTokens: 7 };
  const tasks = [{ name: "look", member: "dba", brief: "Look at the locks" }];
  const installation = await install({
    toml: '[agents.dba]\n[agents.sre]\nmembers = ["dba"]',
    script({ lastUserText }) {
      if (lastUserText.includes("forever")) return { text: "Still working ", holdAfterToolCalls: gate().opened };
      if (lastUserText.includes("reports follow"))
        return { text: "No locks ", usage, holdAfterToolCalls: heardFirst.opened };
      if (lastUserText.includes("Look at")) return { text: "None held", usage };
      return { toolCalls: [{ name: "delegate", args: { tasks } }], usage };
    },
  });
  const settings = await loadSettings(installation.writeConfig(), installation.env);
  const gateway = await startApp(settings, { role: "gateway", logTo: { write() {} } });
  tidyAfterTest(gateway.stop);
  tidyAfterTest((await startApp(settings, { role: "worker", logTo: { write() {} } })).stop);
  const { completions } = clientOf({ app: gateway }).chat;

  const stream = completions.stream({ ...asking("why slow?"), stream_options: { include_usage: true } });
  expect(await stream.on("content", () => heardFirst.open()).finalChatCompletion()).toMatchObject({
    choices: [{ message: { content: expect.stringContaining("No locks") } }],
    usage: { prompt_tokens: 300, completion_tokens: 21 },
  });
  const endless = completions.stream(asking("forever"));
  await expect(endless.on("content", () => endless.abort()).done()).rejects.toThrow(/aborted/);
  await expect.poll(() => installation.model.requests.at(-1)?.signal.aborted).toBe(true);
});

it("promises plan mode only where it lasts, and keeps it in a branch", async () => {
  const restart = restartTool();
  const room = await startDutyroom({ script: restarter, toml: `${restart.toml}[approvals]\nmode = "yolo"` });
  const { responses } = clientOf(room);
  expect((await responses.create({ model, input: "/plan" })).output_text).toMatch(/Nothing has changed.*X-Session-Id/);

  const planned = await responses.create({ model, input: "/plan" }, { headers: { "x-session-id": "careful" } });
  for (const input of ["restart api", "restart web"]) {
    const { output_text } = await responses.create({ model, input, previous_response_id: planned.id });
    expect(output_text).toContain("plan mode");
  }
  expect(restart.runs()).toEqual([]);
});
