import { expect, it } from "vitest";
import { bearerToken, sameSecret } from "./secrets.ts";

it("matches only the very same secret, and never a missing one", () => {
  expect(sameSecret("密钥 one", "密钥 one")).toBe(true);
  expect(sameSecret("secret", "secret2")).toBe(false);
  expect(sameSecret("", "")).toBe(false);
  expect(sameSecret(undefined, undefined)).toBe(false);
});

it.each([
  ["Bearer abc", "abc"],
  ["BEARER   abc ", "abc"],
  ["Bearer two words", "two words"],
  ["Bearer ", undefined],
  ["Basic abc", undefined],
  [undefined, undefined],
])("reads the token of %j", (header, token) => expect(bearerToken(header)).toBe(token));
