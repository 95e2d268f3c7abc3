import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { entriesIn, splitBatch } from "../../agents/extensions/plugins/fetch/git.ts";
import { withOffers } from "../../agents/extensions/plugins/fetch/marketplace.ts";
import { Refusal } from "../../core/util/errors.ts";
import { tempDir } from "../support/cleanup.ts";
import { anyText, forAll, mangled, mangledJson, unlessRefused } from "../support/properties.ts";

it("refuses a damaged marketplace index, or offers nothing outside its folder and no option to git", async () => {
  const index = {
    metadata: { pluginRoot: "./plugins" },
    plugins: [
      { name: "db", description: "Databases", version: "1", source: "db" },
      { name: "web", source: { source: "github", repo: "acme/web", ref: "v1" } },
      { name: "dns", source: { source: "git-subdir", url: "https://git.example/a.git", path: "tools/dns" } },
    ],
  };
  const folder = tempDir();
  mkdirSync(join(folder, ".claude-plugin"));
  function read(text: string) {
    writeFileSync(join(folder, ".claude-plugin/marketplace.json"), text);
    return withOffers({ own: { folder } }, "own", new AbortController().signal, (offers) => offers);
  }
  expect((await read(JSON.stringify(index))).map(({ place }) => place)).toMatchObject([
    { path: "plugins/db" },
    { git: { url: "https://github.com/acme/web", ref: "v1" } },
    { git: { path: "tools/dns" } },
  ]);
  const outward = fc.tuple(mangled("../db", "./a/../../db", "/db", "db"), mangled("v1", "-v")).map(([path, ref]) => {
    const sources = [path, { source: "github", repo: "acme/web", path, ref }];
    return JSON.stringify({ plugins: sources.map((source) => ({ name: "a", source })) });
  });
  await forAll(fc.oneof(mangledJson(index), mangled(JSON.stringify(index)), outward), async (text) => {
    for (const { name, description, version, place } of (await unlessRefused(() => read(text), Refusal)) ?? []) {
      for (const field of [name, description, version]) expect(field).toBeTypeOf("string");
      if ("unsupported" in place) continue;
      expect("git" in place ? place.git.path : place.path).not.toMatch(/^\/|(^|\/)\.\.(\/|$)/);
      if ("git" in place) for (const word of [place.git.url, place.git.ref]) expect(word).toMatch(/^[^-\s]\S*$/);
    }
  });
});

describe("what git prints", () => {
  const MODES = { file: "100644 blob", executable: "100755 blob", link: "120000 blob", other: "160000 commit" };
  const ID = "a1".repeat(20);
  const path = fc
    .oneof(anyText, fc.constant(`a\n${MODES.link} ${ID} 1\tb`))
    .map((text) => `f${Buffer.from(text.replaceAll("\0", ""))}`);
  const contents = fc.array(
    fc.oneof(fc.uint8Array(), anyText, fc.constant(`\n${ID} blob 1\n`)).map((content) => Buffer.from(content)),
    { minLength: 1 },
  );
  const entriesOf = (all: Buffer[]) => all.map(({ length }) => ({ path: "f", kind: "file" as const, bytes: length }));
  const printed = (content: Buffer) =>
    Buffer.concat([Buffer.from(`${ID} blob ${content.length}\n`), content, Buffer.from("\n")]);

  it("reads back any name from a listing", () =>
    forAll(fc.array(fc.record({ path, kind: fc.constantFrom(...Object.keys(MODES)), bytes: fc.nat() })), (files) => {
      const entries = files.map((file) => (file.kind === "other" ? { ...file, bytes: 0 } : { ...file }));
      const rows = entries.map(
        ({ path, kind, bytes }) => `${MODES[kind]} ${ID} ${`${kind === "other" ? "-" : bytes}`.padStart(7)}\t${path}\0`,
      );
      expect(entriesIn(Buffer.from(rows.join("")))).toEqual(entries);
    }));

  it("reads back any contents from a batch", () =>
    forAll(contents, (all) => expect(splitBatch(Buffer.concat(all.map(printed)), entriesOf(all))).toEqual(all)));

  it("is refused when any object of a batch is missing", () =>
    forAll(fc.tuple(contents, fc.nat()), ([all, place]) => {
      const output = all.map(printed).with(place % all.length, Buffer.from(`${ID}:f missing\n`));
      expect(() => splitBatch(Buffer.concat(output), entriesOf(all))).toThrow(Refusal);
    }));
});
