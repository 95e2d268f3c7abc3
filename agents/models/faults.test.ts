import { describe, expect, it } from "vitest";
import { providerBench, user, VENDORS } from "../../test/support/scripted-model/ask.ts";
import { startScriptedModel } from "../../test/support/scripted-model/server.ts";

const { server, failureOf } = await providerBench();

describe.each(VENDORS)("a failure through the %s SDK", (vendor) => {
  it.each([
    [400, "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000", "overflow"],
    [400, "Range of input length should be [1, 129024]", "overflow"],
    [400, "The input token count (1200000) exceeds the maximum number of tokens allowed", "overflow"],
    [400, "Your request exceeded model token limit: 131072", "overflow"],
    [400, "Prompt 超长", "overflow"],
    [500, "the request exceeds the available context size", "overflow"],
    [400, { error: { code: 400, message: "try increasing it", type: "exceed_context_size_error" } }, "overflow"],
    [400, { error: "the input length exceeds the context length" }, "overflow"],
    [400, { object: "error", message: "This model's maximum context length is 4096 tokens" }, "overflow"],
    [400, [{ error: { code: 400, message: "The input token count exceeds the maximum" } }], "overflow"],
    [400, { error: { code: "1261", message: "Prompt exceeds max length" } }, "overflow"],
    [400, "Invalid 'input[3].name': string too long", "bad_request"],
    [413, "Payload Too Large", "overflow"],
    [429, "Request too large for gpt-4o on tokens per min (TPM)", "rate_limited"],
    [429, { error: { message: "You exceeded your current quota", code: "insufficient_quota" } }, "credentials"],
    [400, "Your credit balance is too low to access the API", "credentials"],
    [402, "Insufficient Balance", "credentials"],
    [400, "API key not valid. Please pass a valid API key.", "credentials"],
    [400, "Invalid 'tools[0].function.name': string too long", "bad_request"],
    [422, "messages.1: field required", "bad_request"],
    [404, "model not found", "bad_request"],
    [500, "Internal error", "unavailable"],
    [529, "Overloaded", "unavailable"],
  ])("takes %i %j for %s, after one request", async (status, error, fault) => {
    const failure = await failureOf(vendor, { status, error });
    expect([failure.fault, server.requests.length]).toEqual([fault, 1]);
  });

  it.each([
    [[{ error: { code: 400, message: "No such field", status: "INVALID_ARGUMENT" } }]],
    [{ object: "error", message: "No such field" }],
    [{ detail: [{ loc: ["body"], msg: "No such field" }] }],
    [{ error: "No such field" }],
  ])("finds the vendor's words in %j", async (error) => {
    expect((await failureOf(vendor, { status: 400, error })).message).toContain("(HTTP 400: No such field)");
  });

  it("names the profile, the cause and the remedy for a wrong key", async () => {
    const failure = await failureOf(vendor, "Hi", { profile: { api_key: "sk-wrong" } });
    expect(failure.fault).toBe("credentials");
    expect(failure.message).toMatch(/"main".*HTTP 401: Incorrect API key.*Check api_key/);
    expect(server.refusals.splice(0)).toHaveLength(1);
  });

  it("recognises a prompt over the window", async () => {
    server.contextWindow = 100;
    expect((await failureOf(vendor, "Hi", { turns: [user("log ".repeat(200))] })).fault).toBe("overflow");
    expect(server.refusals.splice(0)).toHaveLength(1);
  });

  it("passes on how long the vendor asks us to wait", async () => {
    expect(await failureOf(vendor, { status: 429, headers: { "retry-after": "7" } })).toMatchObject({
      fault: "rate_limited",
      retryAfterMs: 7000,
    });
  });

  it("masks the key and header values that the vendor quotes", async () => {
    const reply = { status: 403, error: `No access for ${server.apiKey} of team-token` };
    const { message } = await failureOf(vendor, reply, { profile: { headers: { "x-team": "team-token" } } });
    expect(message).toContain("No access for [redacted] of [redacted]");
  });

  it("says so when nothing listens, and does not follow a redirect with the key", async () => {
    const other = await startScriptedModel();
    const redirected = await failureOf(vendor, { status: 307, headers: { location: `${other.url}/v1/messages` } });
    expect([redirected.fault, other.requests, other.refusals]).toEqual(["bad_request", [], []]);
    await other.stop();
    expect(await failureOf(vendor, "Hi", { profile: other.profile(vendor) })).toMatchObject({
      fault: "unavailable",
      message: expect.stringContaining("ECONNREFUSED"),
    });
  });
});

it("reads Gemini's wait, and its errors within a stream", async () => {
  const error = [{ error: { code: 429, message: "Slow down", details: [{ retryDelay: "6s" }] } }];
  for (const reply of [{ status: 429, error }, { error }]) {
    expect(await failureOf("openai", reply)).toMatchObject({
      ...{ fault: "rate_limited", retryAfterMs: 6000 },
      message: expect.stringContaining("Slow down"),
    });
  }
});
