import { expect, it } from "vitest";
import { KEY_LINES, keyPartsIn } from "../../test/support/secrets.ts";
import { readableEnd, readableStart } from "./cut.ts";
import { createRedactor } from "./redact.ts";

const { redact } = createRedactor(["configured zebra"]);
const secrets = ['password="zebra zebra zebra"', "postgres://app:zebrazebra@db", "configured zebra", ...KEY_LINES];
const text = ["first", ...secrets, "last"].join("\n");

it("leaves nothing of a secret, wherever reading broke off or the limit lies", () => {
  for (let at = 1; at < text.length; at++) {
    const whole = { text, omittedBytes: 0 };
    const kept = [
      readableStart({ text: text.slice(0, at), omittedBytes: 1 }, redact),
      readableEnd({ text: text.slice(at), omittedBytes: at }, redact),
      readableStart(whole, redact, at),
      readableEnd(whole, redact, at),
    ]
      .map((excerpt) => excerpt.text)
      .join("|");
    expect(kept).not.toMatch(/ze|bra/);
    expect(keyPartsIn(kept), `cut at ${at}`).toEqual([]);
  }
});

it("keeps most of one endless line, and counts all that it leaves out", () => {
  const read = { text: "x".repeat(20_000), omittedBytes: 500 };
  expect(readableEnd(read, redact, 10_000)).toEqual({ text: "x".repeat(10_000), omittedBytes: 10_500 });
  expect(readableStart(read, redact, 10_000)).toEqual({ text: "x".repeat(10_000), omittedBytes: 10_500 });
});
