import { expect, it } from "vitest";
import { estimateTokens } from "./tokens.ts";

it("counts Chinese at a token for each character, and English at far less", () => {
  expect(estimateTokens("磁盘已满".repeat(100))).toBe(400);
  expect(estimateTokens("disk".repeat(100))).toBeLessThan(130);
});

it("counts an image by the piece, not by its bytes", () => {
  const withImage = (base64: string) =>
    estimateTokens([{ role: "user", text: "", images: [{ mediaType: "image/png", base64 }] }]);
  expect(withImage("A".repeat(1_000_000))).toBe(withImage("A"));
  expect(withImage("A")).toBeGreaterThan(1000);
});

it("counts the system prompt, the tools and the arguments of calls", () => {
  const text = "满".repeat(1000);
  const tokens = estimateTokens({
    system: text,
    tools: [{ name: "disk", description: text, jsonSchema: {} }],
    turns: [{ role: "assistant", text: "", toolCalls: [{ id: "a", name: "disk", args: { text } }] }],
  });
  expect(tokens).toBeGreaterThan(3000);
  expect(tokens).toBeLessThan(3100);
});
