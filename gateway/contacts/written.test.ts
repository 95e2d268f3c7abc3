import fc from "fast-check";
import { expect, it } from "vitest";
import { forAll } from "../../test/support/properties.ts";
import { maskContact, plainContact } from "./written.ts";

const digits = fc.stringMatching(/^[1-9]\d{6,14}$/);
const gaps = fc.array(fc.constantFrom("", " ", "-", "‑", "(", ")", ".", "\u202c", "\u00a0"), { minLength: 15 });

it("reads a number however an address book spaces it", () =>
  forAll(fc.tuple(digits, gaps), ([number, between]) => {
    const spaced = [...number].map((digit, at) => digit + between[at]).join("");
    expect(plainContact(`phone： ＋${spaced}`)).toBe(`phone:+${number}`);
  }));

it("leaves a topic or a mail address as it is", () => {
  for (const written of ["push:2026-01-05", "mail:a.b-c+d@example.com"]) expect(plainContact(written)).toBe(written);
});

it("shows at most a third of an address, and of a mailbox one letter", () => {
  const masked = ["+15555550100", "abcde", "ab", "alice@example.com"].map((address) =>
    maskContact({ channel: "n", address }),
  );
  expect(masked).toEqual(["n:…0100", "n:…e", "n:…", "n:a…@example.com"]);
});
