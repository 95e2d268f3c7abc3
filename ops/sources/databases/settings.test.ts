import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { z } from "zod";
import { tablesOf } from "../../../core/config/fields.ts";
import { loadConfig } from "../../../core/config/load.ts";
import { tempDir } from "../../../test/support/cleanup.ts";
import { sourceSchema } from "../registry.ts";

function load(toml, env = {}) {
  const folder = tempDir();
  const file = join(folder, "config.toml");
  writeFileSync(file, toml);
  return loadConfig(z.object({ sources: tablesOf(sourceSchema) }), { file, env, cwd: folder, home: folder });
}

it("takes every address as a secret, from the file or the environment", async () => {
  const env = { WATCH: "mysql://watch:one@db/shop", READ: "mysql://read:two@db/shop" };
  const { secrets } = await load(
    `[sources]
    shop = { type = "mysql", url_env = "WATCH", questions = { viewer_url_env = "READ" } }
    cache = { type = "redis", url = "redis://:three@cache" }`,
    env,
  );
  expect(secrets).toEqual(expect.arrayContaining([env.WATCH, env.READ, "redis://:three@cache"]));
});

it("refuses another server's address", async () => {
  await expect(load('sources.shop = { type = "postgres", url = "mysql://db" }')).rejects.toThrow("postgres://");
});
