import { expect, it } from "vitest";
import { timeZone } from "./fields.ts";

it("takes a time zone's name, and no abbreviation that means several", () => {
  const names = ["Asia/Shanghai", "UTC", "GMT", "Singapore", "CST", "bst", "+08:00", "Beijing"];
  expect(names.filter((name) => timeZone.safeParse(name).success)).toEqual(names.slice(0, 4));
});
