import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { tempDir } from "../support/cleanup.ts";
import { EMULATED } from "./emulated.ts";

const FIELDS = Object.fromEntries(
  Object.entries(EMULATED).flatMap(([type, { typedFields = {} }]) =>
    Object.entries(typedFields).map(([file, fields]) => [`${type}/${file}`, fields]),
  ),
);

it("does not compile a request with a field that its vendor's types lack", { timeout: 180_000 }, () => {
  const folder = tempDir();
  for (const part of ["channels", "core", "package.json"]) cpSync(part, join(folder, part), { recursive: true });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  const config = { ...JSON.parse(readFileSync("tsconfig.json", "utf8")), include: ["channels"] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
  for (const [file, fields] of Object.entries(FIELDS)) {
    const path = join(folder, "channels", file);
    const misspell = (source: string, field: string) => source.replace(new RegExp(`\\b${field}:`), `${field}_typo:`);
    writeFileSync(path, fields.reduce(misspell, readFileSync(path, "utf8")));
  }

  const tsc = [resolve("node_modules/typescript/bin/tsc"), "--noEmit", "--pretty", "false"];
  const errors = spawnSync(process.execPath, tsc, { cwd: folder, encoding: "utf8" }).stdout.split(/^(?=\S)/m);
  const unnoticed = Object.entries(FIELDS).flatMap(([file, fields]) =>
    fields
      .filter((field) => !errors.some((error) => error.includes(file) && error.includes(`${field}_typo`)))
      .map((field) => `${file}: ${field}`),
  );
  expect(unnoticed).toEqual([]);
});

it("relies only on DingTalk models whose fields have the same names on the wire", { timeout: 60_000 }, () => {
  const load = (api: string) => createRequire(import.meta.url)(`@alicloud/dingtalk/dist/${api}_1_0/client.js`);
  const sdk = { ...load("card"), ...load("robot"), ...load("oauth2") };
  const used = readFileSync("channels/dingtalk/requests.ts", "utf8").match(/(?<=Json<)\w+Request/g) ?? [];
  const models = Object.keys(sdk).filter((name) => used.some((request) => name.startsWith(request)));
  const renamed = models.flatMap((name) => Object.entries(sdk[name].names()).filter(([field, wire]) => field !== wire));
  expect([models.length > used.length, renamed]).toEqual([true, []]);
});
