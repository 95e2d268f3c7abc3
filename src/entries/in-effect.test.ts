import fc from "fast-check";
import { expect, it } from "vitest";
import { forAll } from "../../test/support/properties.ts";
import { type Config, checkReferences, configSchema } from "../config.ts";
import { withStored } from "./in-effect.ts";

const written = {
  channels: { hook: { type: "webhook", secret: "a-secret-for-tests", reply_url: "http://127.0.0.1:9" } },
  people: { alice: { accounts: ["hook:alice"] } },
  teams: { web: { members: ["alice"] } },
};
const check = (config: Config) => checkReferences(config, []);
const files = { config: configSchema.parse(written), written, layers: [], check };

const storedAs = (entries: [name: string, written: object][]) =>
  entries.map(([name, written], at) => {
    const [section, id] = name.split(".");
    return { section, id, written, version: at + 1, position: at + 1, madeBy: "", replacedBy: null, told: null };
  });

it("keeps a rota's layers when the last of its own people has gone", () => {
  const layers = [{ people: ["alice"], start: "2026-01-05" }];
  const rota = { people: ["gone"], start: "2026-01-05", timezone: "UTC", layers };
  expect(withStored(files, storedAs([["rotas.web", rota]])).written.rotas).toEqual({
    web: { timezone: "UTC", layers },
  });
});

it("sets aside the entry that a problem in a file's entry comes from, and no other", () => {
  const clashing = (config: Config) =>
    "db" in config.services ? [{ path: ["teams", "web"], message: "clashes" }] : [];
  const stored = storedAs(["a", "db", "z"].map((id) => [`services.${id}`, {}]));
  expect(Object.keys(withStored({ ...files, check: clashing }, stored).config.services)).toEqual(["a", "z"]);
});

it("gives a valid config whatever is stored, and keeps whole what has no problem", async () => {
  const id = fc.constantFrom("a", "b", "c");
  const some = (prefix: string) => fc.uniqueArray(fc.constantFrom("a", "b", "c", "alice").map((one) => prefix + one));
  const entry = (section: string, keys: object) =>
    fc.tuple(
      id.map((one) => `${section}.${one}`),
      fc.oneof({ arbitrary: fc.record(keys), weight: 9 }, { arbitrary: fc.object({ maxDepth: 2 }), weight: 1 }),
    );
  const anyEntry = fc.oneof(
    entry("people", { accounts: some("hook:") }),
    entry("teams", { members: some(""), rotas: some(""), escalation: id }),
    entry("rotas", { people: some(""), timezone: fc.constant("UTC"), start: fc.constant("2026-01-05") }),
    entry("escalations", { notify: fc.oneof(some("oncall:"), some("team:")) }),
    entry("alert_routes", { parent: id, deliver_to: some("person:"), escalation: id }),
    entry("unknown", {}),
  );
  await forAll(fc.uniqueArray(anyEntry, { selector: ([name]) => name, maxLength: 12 }), (entries) => {
    const { config, stored } = withStored(files, storedAs(entries));
    expect(check(config)).toEqual([]);
    for (const one of stored) expect(one.inEffect === one.written).toBe(one.problems.length === 0);
  });
});
