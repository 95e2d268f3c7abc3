import { expect, it } from "vitest";
import { retentionSchema } from "./config.ts";

it("refuses a period that would prune today's work", () => {
  for (const conversations of ["6m", "0", "never", 90]) {
    expect(retentionSchema.safeParse({ conversations }).error?.issues[0].message).toMatch(/"forever" or .* a day/);
  }
});
