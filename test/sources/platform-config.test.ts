import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { z } from "zod";
import { tablesOf } from "../../core/config/fields.ts";
import { loadConfig } from "../../core/config/load.ts";
import { jsonSchemaOf } from "../../core/tools/tool.ts";
import { systemClock } from "../../core/util/clock.ts";
import { sourceSchema, sourceTools } from "../../ops/sources/registry.ts";
import { tempDir } from "../support/cleanup.ts";

const TOML = `
[sources]
prod = { type = "kubernetes", url = "https://127.0.0.1", token_env = "A", ca_file = "ca.pem", allow_writes = true }
hub = { type = "github", token_env = "B", repositories = ["acme/cart"] }
lab = { type = "gitlab", token_env = "C", repositories = { pay = "shop/backend/pay" }, allow_writes = true }
`;

it("loads clusters and repositories from a file, with their tokens as secrets", async () => {
  const cwd = tempDir();
  const file = join(cwd, "dutyroom.toml");
  writeFileSync(file, TOML);
  const env = { A: "token-a", B: "token-b", C: "token-c" };
  const schema = z.strictObject({ sources: tablesOf(sourceSchema) });
  const { config, secrets } = await loadConfig(schema, { file, cwd, home: cwd, env });
  expect(secrets).toEqual(expect.arrayContaining(Object.values(env)));
  expect(config.sources).toMatchObject({
    prod: { ca_file: join(cwd, "ca.pem") },
    lab: { repositories: { pay: "shop/backend/pay" } },
  });

  const needingArguments = sourceTools(config.sources, systemClock).filter((tool) => jsonSchemaOf(tool).required);
  expect(needingArguments.map(({ name }) => name)).toEqual(["k8s_rollback", "k8s_restart", "k8s_scale", "open_ticket"]);
});
