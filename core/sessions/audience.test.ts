import { expect, it } from "vitest";
import { isPrivate } from "./audience.ts";

it("counts only a direct chat's or a key's own session as private", () => {
  const own = ["chat:slack:@U1", "chat:api:@key:7#main"];
  const shared = ["chat:slack:C1", "chat:slack:C1/@U1", "room:ops", "pair:1", "incident:12"];
  expect([...own, ...shared].filter((key) => isPrivate({ key }))).toEqual(own);
});
