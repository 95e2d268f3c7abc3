import { readdirSync } from "node:fs";
import { getTableName, isTable } from "drizzle-orm";
import { expect, it } from "vitest";
import { fromPackageRoot } from "../core/db/package-root.ts";
import { keptTables } from "../test/support/kept-tables.ts";
import { retentionRules } from "./open-features.ts";

it("has a policy for every table, or a reason to have none", async () => {
  const files = ["agents", "channels", "core", "gateway", "ops", "src"]
    .flatMap((folder) => readdirSync(fromPackageRoot(folder), { recursive: true }).map((file) => `${folder}/${file}`))
    .filter((file) => file.endsWith("/tables.ts"));
  const modules = await Promise.all(files.map((file) => import(fromPackageRoot(file))));
  const defined = modules.flatMap(Object.values).filter(isTable).map(getTableName);
  const policies = retentionRules.flatMap(({ sweep = {} }) => Object.values(sweep).flat());
  const swept = new Set(policies.flatMap(({ tables }) => tables.map(getTableName)));
  expect([...swept, ...keptTables()].sort()).toEqual(defined.sort());
});
