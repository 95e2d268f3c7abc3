import fc from "fast-check";
import { expect, it } from "vitest";
import { page } from "../../../test/notifiers/rig.ts";
import { anyText, forAll } from "../../../test/support/properties.ts";
import { smsOf } from "./sms.ts";

const sms = (title: string) => smsOf(page({ way: "sms", address: "+15555550100" }, { title }), true);

it("fills two segments and no more, whatever the alphabet", () => {
  expect(["a", "[", "满"].map((character) => sms(character.repeat(400)).length)).toEqual([304, 167, 132]);
});

it("does not halve a segment for the sake of typography", () => {
  expect(sms(`#12 · “api” isn’t up… ${"a".repeat(200)}`)).toContain(`#12 - "api" isn't up... ${"a".repeat(200)}\n`);
});

it("never loses the reply code", () =>
  forAll(fc.tuple(anyText, fc.nat(60)), ([text, times]) => {
    expect(sms(text.repeat(times))).toMatch(/^.{0,277}\nReply 4821 to acknowledge\.$/);
  }));
