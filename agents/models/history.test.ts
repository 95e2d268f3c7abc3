import { describe, expect, it } from "vitest";
import type { Turn } from "../../core/sessions/conversation.ts";
import { providerBench, resultOf, toolNamed, user, VENDORS } from "../../test/support/scripted-model/ask.ts";
import { mendHistory } from "./history.ts";

const { server, ask } = await providerBench();

const call = (id: string, args = {}) => ({ id, name: "disk", args });
const assistant = (text: string, ...ids: string[]): Turn => ({
  role: "assistant",
  text,
  toolCalls: ids.map((id) => call(id)),
});
const result = (id: string, text: string) => resultOf(call(id), text);
const lost = expect.stringContaining("may or may not have run");

const damaged: [string, Turn[], unknown[]][] = [
  [
    "a call without a result",
    [user("q"), assistant("", "a", "b"), result("b", "B"), user("r")],
    ["q", "", lost, "B", "r"],
  ],
  ["a result without a call", [user("q"), result("a", "A"), user("r")], ["q\n\nr"]],
  [
    "a message between call and result",
    [user("q"), assistant("", "a"), user("r"), result("a", "A")],
    ["q", "", "A", "r"],
  ],
  [
    "repeated ids",
    [user("q"), assistant("", "a", "a"), result("a", "1"), result("a", "2"), assistant("", "a"), result("a", "3")],
    ["q", "", "1", "2", "", "3"],
  ],
  [
    "another vendor's ids",
    [
      user("q"),
      assistant("", "functions.disk:0", "x".repeat(60)),
      result("x".repeat(60), "2"),
      result("functions.disk:0", "1"),
    ],
    ["q", "", "1", "2"],
  ],
  [
    "repeated roles",
    [user("q"), user("r"), assistant("s"), assistant("t", "a"), result("a", "A")],
    ["q\n\nr", "s\n\nt", "A"],
  ],
  [
    "empty text",
    [user("q"), assistant(" "), user(""), assistant("\n", "a"), result("a", "")],
    ["q", "\n", "(no output)"],
  ],
  ["an assistant turn at each end", [assistant("s")], ["(No earlier message is shown.)", "s", "Continue."]],
];

describe.each(damaged)("a history with %s", (_, turns, texts) => {
  it("is mended once and for all, on a copy", () => {
    const before = structuredClone(turns);
    const mended = mendHistory(turns);
    expect(mended.map((turn) => turn.text)).toEqual(texts);
    expect(mendHistory(mended)).toEqual(mended);
    expect(turns).toEqual(before);
  });

  it.each(VENDORS)("is accepted by %s", async (vendor) => {
    expect((await ask(vendor, "Fine", { turns })).turn.text).toBe("Fine");
  });
});

it.each(VENDORS)("sends %s the same bytes however arguments were ordered, and added tools last", async (vendor) => {
  const history = (args: object) => [
    user("q"),
    { role: "assistant" as const, text: "", toolCalls: [call("a:0", args)] },
  ];
  await ask(vendor, "Hi", { turns: history({ b: { d: 1, c: 2 }, a: 3 }), tools: ["disk", "cpu"].map(toolNamed) });
  await ask(vendor, "Hi", { turns: history({ a: 3, b: { c: 2, d: 1 } }), tools: ["disk", "cpu"].map(toolNamed) });
  expect(JSON.stringify(server.requests[0].raw)).toBe(JSON.stringify(server.requests[1].raw));
  expect(server.requests[1].tools).toEqual(["disk", "cpu"]);
});
