import fc from "fast-check";
import { expect, it } from "vitest";
import { anyText, forAll } from "../../test/support/properties.ts";
import { parseReply } from "./replies.ts";

it.each(["1", " 1. ", "１", "ack", "ACK!", "/ack", "确认。"])("takes %j as an answer that names nothing", (text) =>
  expect(parseReply(text)).toEqual({ isIncident: false }),
);

it.each(["", "no", "do not ack", "ack later", "1 min", "STOP", "#"])("takes %j as no answer", (text) =>
  expect(parseReply(text)).toBeUndefined(),
);

it("reads a number after any form of the word, and as an incident's only then", () =>
  forAll(
    fc.tuple(fc.constantFrom("", "ack ", "Ack", "#", "/ack #", "确认"), fc.integer({ min: 2, max: 99_999_999 })),
    ([word, number]) =>
      expect(parseReply(`${word}${number}`)).toEqual({ number: `${number}`, isIncident: word !== "" }),
  ));

it("finds only digits in any text", () =>
  forAll(anyText, (text) => expect(parseReply(text)?.number ?? "0").toMatch(/^\d+$/)));
