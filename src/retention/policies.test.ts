import { readdirSync } from "node:fs";
import { getTableName, isTable } from "drizzle-orm";
import { expect, it } from "vitest";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { retentionSchema } from "../../core/retention/config.ts";
import { NOT_SWEPT, POLICIES } from "./policies.ts";

it("has a policy for every table, or a reason to have none", async () => {
  const files = ["agents", "channels", "core", "gateway", "ops", "src"]
    .flatMap((folder) => readdirSync(fromPackageRoot(folder), { recursive: true }).map((file) => `${folder}/${file}`))
    .filter((file) => file.endsWith("/tables.ts"));
  const modules = await Promise.all(files.map((file) => import(fromPackageRoot(file))));
  const defined = modules.flatMap(Object.values).filter(isTable).map(getTableName);
  const swept = new Set(POLICIES.flatMap(({ tables }) => tables.map(getTableName)));
  expect([...swept, ...Object.values(NOT_SWEPT).flat()].sort()).toEqual(defined.sort());
});

it("refuses a period that would prune today's work", () => {
  for (const conversations of ["6m", "0", "never", 90]) {
    expect(retentionSchema.safeParse({ conversations }).error?.issues[0].message).toMatch(/"forever" or .* a day/);
  }
});
