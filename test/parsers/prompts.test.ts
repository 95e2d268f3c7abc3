import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readOpinion } from "../../agents/guard/advisor.ts";
import { parseBody } from "../../channels/kit/callback.ts";
import { Refusal } from "../../core/util/errors.ts";
import { readPrompt } from "../../src/http/acp/prompt.ts";
import { readMessages } from "../../src/http/openai/messages.ts";
import { messagesOf, responseRequestSchema } from "../../src/http/openai/responses.ts";
import { anyText, forAll, mangled, mangledJson, unlessRefused } from "../support/properties.ts";

describe("the advisor's verdict", () => {
  const [pass, veto] = ["pass", "veto"].map((verdict) => ({ verdict, reason: "It drops a table" }));

  it("reads back with any reason, fenced or not", () =>
    forAll(fc.tuple(fc.constantFrom("pass", "veto"), anyText), ([verdict, reason]) => {
      const json = JSON.stringify({ verdict, reason });
      for (const reply of [json, ` \`\`\`json\n${json}\n\`\`\`\n`])
        expect(readOpinion(reply)).toEqual({ verdict, reason });
    }));

  it("is never a pass when a veto is damaged", () =>
    forAll(fc.oneof(mangled(JSON.stringify(veto)), mangledJson(veto)), async (reply) =>
      expect((await unlessRefused(() => readOpinion(reply), Error)) ?? veto).toEqual({
        verdict: "veto",
        reason: expect.any(String),
      }),
    ));

  it("is not one that the reply only quotes", () =>
    forAll(fc.tuple(anyText, anyText), ([before, after]) => {
      const quoted = JSON.stringify(pass);
      for (const reply of [`${before} It says ${quoted}${after}`, `${before}${quoted}, it says ${after}`])
        expect(() => readOpinion(reply)).toThrow("not a verdict");
    }));
});

// The protocol's SDK has checked each block's shape by the time that it is read.
describe("an editor's prompt", () => {
  const base64 = fc.base64String();
  /** A block, the words that it adds, and its attachments. */
  const piece = fc.oneof(
    anyText.map((text) => ({ block: { type: "text" as const, text }, words: text, files: [] })),
    fc.tuple(anyText, anyText).map(([name, uri]) => ({
      ...{ block: { type: "resource_link" as const, name, uri }, words: `[${name}](${uri})`, files: [] },
    })),
    base64.map((data) => ({
      block: { type: "image" as const, mimeType: "image/png", data },
      words: "",
      files: [data],
    })),
    fc.tuple(anyText, anyText, fc.boolean()).map(([uri, text, isText]) => {
      const blob = Buffer.from(text).toString("base64");
      const resource = isText ? { uri, text } : { uri, blob };
      return { block: { type: "resource" as const, resource }, words: uri, files: [blob] };
    }),
  );

  it("keeps every word and file in order, and is refused one byte over the limit", () =>
    forAll(fc.array(piece), (pieces) => {
      const blocks = pieces.map(({ block }) => block);
      const bytes = Buffer.byteLength(JSON.stringify(blocks));
      const { text, attachments } = readPrompt(blocks, bytes);
      expect(text.replaceAll(" ", "")).toBe(pieces.map(({ words }) => words.replaceAll(" ", "")).join(""));
      expect(attachments.map(({ base64 }) => base64)).toEqual(pieces.flatMap(({ files }) => files));
      expect(() => readPrompt(blocks, bytes - 1)).toThrow(Refusal);
    }));
});

describe("input for the Responses API", () => {
  const read = (body: string) => readMessages(messagesOf(parseBody(body, responseRequestSchema)), false);
  const asked = {
    role: "user",
    content: [
      { type: "input_text", text: "hi" },
      { type: "input_image", image_url: "data:image/png;base64,aGk=" },
      { type: "input_file", filename: "a.log", file_data: "aGk=" },
    ],
  };
  const answered = (output: string) => [
    asked,
    { type: "reasoning" },
    { type: "function_call", call_id: "c", name: "f", arguments: "{}" },
    { type: "function_call_output", call_id: "c", output },
  ];

  it("is refused, or has something to answer", () => {
    const samples = ["hi", [asked], answered("1")].map((input) => ({ model: "sre", instructions: "Be brief", input }));
    expect(samples.map((sample) => read(JSON.stringify(sample)).text)).toEqual(["hi", "hi", "Result of c: 1"]);
    return forAll(mangledJson(...samples), async (body) => {
      const question = await unlessRefused(() => read(body), Refusal);
      if (question) expect(question.text.trim() || question.attachments?.[0]).toBeTruthy();
    });
  });

  it("pairs any output with its call", () =>
    forAll(fc.string({ unit: "grapheme" }), (text) =>
      expect(read(JSON.stringify({ model: "sre", input: answered(text) })).client).toMatchObject({
        results: [{ callId: "c", name: "f", text }],
      }),
    ));
});
