import fc from "fast-check";
import { expect, it } from "vitest";
import { ModelError } from "../../agents/models/model.ts";
import { createModel, profileSchema } from "../../agents/models/profiles.ts";
import { maskLiterals } from "../../ops/sources/databases/mask.ts";
import { Info } from "../../ops/sources/databases/redis/sample.ts";
import { linuxMounts } from "../../ops/sources/host/disk.ts";
import { toolsOf } from "../sources/call-tools.ts";
import { anyText, forAll, mangled, mangledJson, unlessRefused } from "../support/properties.ts";
import { toolNamed, user } from "../support/scripted-model/ask.ts";
import { serveMock } from "../support/telemetry/mock.ts";
import { HTTP_SOURCES, REPLIED_AT } from "../support/telemetry/replies.ts";

const LOGS = [["log_search"]];
const TRACES = [["trace_search"]];
const FORGE = [["git_compare"], ["git_pull_request"], ["git_pipelines"]];
const CALLS = {
  prometheus: [["prometheus_query", { query: "up", range: "5m" }]],
  alertmanager: ["alerts", "silences"].map((list) => ["alertmanager_read", { list }]),
  loki: LOGS,
  elasticsearch: LOGS,
  jaeger: TRACES,
  tempo: TRACES,
  kubernetes: [["k8s_pods"], ["k8s_events"], ["k8s_nodes"], ["k8s_rollout_history"]],
  github: FORGE,
  gitlab: FORGE,
};

it.each(Object.entries(HTTP_SOURCES))("reads any reply from %s, or says that it cannot", async (type, source) => {
  let { replies } = source;
  const url = await serveMock(({ path }) => (replies?.[path] === undefined ? [404, {}] : [200, replies[path]]));
  const { call } = toolsOf({ one: { type, url, ...source.keys } }, () => new Date(REPLIED_AT));
  const callAll = () => Promise.all(CALLS[type].map(([name, args]) => call(name, args)));

  for (const { status, said } of await callAll()) expect(status, said).toBe("ok");
  await forAll(mangledJson(source.replies), async (json) => {
    replies = JSON.parse(json);
    for (const { said, signs } of await callAll()) {
      // A sample of Prometheus may itself be NaN.
      if (type !== "prometheus") expect(said).not.toMatch(/NaN|Infinity|Invalid Date|undefined|\[object/);
      for (const { strength } of signs) expect(strength).toSatisfy(Number.isFinite);
    }
  });
});

const STREAMS = {
  chat_completions: [
    { choices: [{ delta: { content: "hi", reasoning_content: "hm" } }] },
    { choices: [{ delta: { tool_calls: [{ index: 0, id: "c", function: { name: "disk", arguments: "{}" } }] } }] },
    { choices: [{ finish_reason: "tool_calls" }], usage: { prompt_tokens: 5, completion_tokens: 2 } },
  ],
  responses: [
    { type: "response.output_item.done", item: { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "e" } },
    { type: "response.output_text.delta", output_index: 1, delta: "hi" },
    {
      type: "response.output_item.added",
      output_index: 2,
      item: { type: "function_call", call_id: "c", name: "disk" },
    },
    { type: "response.function_call_arguments.delta", output_index: 2, delta: "{}" },
    { type: "response.completed", response: { usage: { input_tokens: 5, output_tokens: 2 } } },
  ],
  ollama: [
    { message: { content: "hi", thinking: "hm" }, done: false },
    { message: { tool_calls: [{ id: "c", function: { name: "disk", arguments: {} } }] } },
    { done: true, done_reason: "stop", prompt_eval_count: 5, eval_count: 2 },
  ],
  anthropic: [
    { type: "message_start", message: { usage: { input_tokens: 5 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "hi" } },
    { type: "content_block_start", index: 1, content_block: { type: "tool_use", id: "c", name: "disk", input: {} } },
    { type: "content_block_delta", index: 1, delta: { type: "input_json_delta", partial_json: "{}" } },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 2 } },
    { type: "message_stop" },
  ],
};

it.each(Object.entries(STREAMS))("reads any stream from %s into a turn, or fails as a model", async (api, good) => {
  let events = good;
  const frameOf = (event, at) =>
    api === "ollama"
      ? `${JSON.stringify(event)}\n`
      : `${good[at]?.type ? `event: ${good[at].type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  const url = await serveMock(() => [events].flat().map(frameOf).join(""));
  const profile = profileSchema.parse({
    api,
    model_id: "m",
    api_key: "for-tests",
    base_url: url,
  });
  const ask = () =>
    createModel("main", profile).reply(
      { system: "", turns: [user("Why?")], tools: [toolNamed("disk")] },
      { onText() {}, onRestart() {}, onToolCall() {} },
      new AbortController().signal,
    );
  expect((await ask()).turn).toMatchObject({ text: "hi", toolCalls: [{ name: "disk" }] });
  await forAll(mangledJson(good), async (json) => {
    events = JSON.parse(json);
    const reply = await unlessRefused(ask, ModelError);
    if (!reply) return;
    const { text, toolCalls = [] } = reply.turn;
    for (const words of [text, ...toolCalls.flatMap(({ id, name }) => [id, name])]) expect(words).toBeTypeOf("string");
    const { inputTokens, cachedTokens, outputTokens } = reply.usage;
    for (const count of [inputTokens, cachedTokens, outputTokens]) expect(count).toBe(Math.abs(count | 0));
  });
});

it("reads only real numbers from Redis's INFO", () =>
  forAll(mangled("used_memory:12\r\nerrorstat_OOM:count=3\r\ndb0:keys=5,expires=2\r\n"), (reply) => {
    const info = new Info(reply);
    for (const key of ["used_memory", "errorstat_OOM"]) expect(info.number(key)).toSatisfy(Number.isFinite);
    expect(info.numbered("db").length).toBeLessThan(2);
  }));

it("masks any value in a statement, wherever the server cuts it short", () =>
  forAll(fc.tuple(anyText, fc.constantFrom("postgres", "mysql"), fc.nat(12)), ([value, dialect, cut]) => {
    const escaped = (dialect === "mysql" ? value.replaceAll("\\", "\\\\") : value).replaceAll("'", "''");
    const literal = `'${escaped}'`;
    expect(maskLiterals(`select ${literal.slice(0, Math.max(1, literal.length - cut))}`, dialect)).toBe("select ?");
  }));

it("reads back any path from the table of mounts", () =>
  forAll(fc.stringMatching(/^\/mnt[a-z0-7 \t\n\\好]*$/), (path) => {
    const escaped = path.replace(/[ \t\n\\]/g, (mark) => `\\${mark.charCodeAt(0).toString(8).padStart(3, "0")}`);
    expect(linuxMounts(`/dev/sda1 ${escaped} ext4 rw 0 0\n`)).toMatchObject([{ path }]);
  }));
