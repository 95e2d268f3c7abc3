import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { systemClock } from "../../../core/util/clock.ts";
import { tempDir } from "../../../test/support/cleanup.ts";
import { sourceSchema, sourceTools } from "../../sources/registry.ts";
import { loadPlaybooks, parsePlaybook, parseStoredPlaybook } from "./load.ts";
import { planFor } from "./plan.ts";

function withOwn(toml: string, name = "ours") {
  const folder = tempDir();
  writeFileSync(join(folder, `${name}.toml`), toml);
  return loadPlaybooks([folder]);
}

it("adds the playbooks that fit an alert to the general one", () => {
  const chosenFor = (alertname) => planFor(loadPlaybooks([]), { labels: { alertname } }).playbooks;
  expect(chosenFor("ShopUnwell")).toEqual(["general"]);
  expect(chosenFor("KubePodOOMKilled")).toEqual(["general", "kubernetes", "memory"]);
});

it("ships only checks that real tools accept, and that only read", () => {
  const url = "http://127.0.0.1:1";
  const written = [
    ...["prometheus", "loki", "jaeger", "kubernetes"].map((type) => ({ type, url })),
    ...["postgres", "redis"].map((type) => ({ type, url: `${type}://127.0.0.1:1/0` })),
    { type: "gc_logs", paths: ["gc.log"] },
  ];
  const sources = Object.fromEntries(written.map((source) => [source.type, sourceSchema.parse(source)]));
  const tools = sourceTools(sources, systemClock);
  const everyOne = loadPlaybooks([]).map((playbook) => ({ ...playbook, matchers: [] }));
  const unfit = planFor(everyOne, { service: "shop", query: "up", labels: {} }).checks.filter(({ tool, args }) => {
    const found = tools.find(({ name }) => name === tool);
    return found?.effect !== "read" || !found.parameters.safeParse(args).success;
  });
  // This one belongs to the change sources.
  expect(unfit).toEqual([{ tool: "correlate_changes", args: {} }]);
});

it("lets a team's file replace the built-in one of its name", () => {
  const { checks } = planFor(withOwn('checks = [{ tool = "ping" }]', "general"), { labels: {} });
  expect(checks).toEqual([{ tool: "ping", args: {} }]);
});

it.each([
  ["matcher = []", /ours\.toml: has the unknown key "matcher".*matchers/],
  ['matchers = ["env"]', /ours\.toml:1: matchers.*must be a matcher such as/],
  ["[[checks]]\nargs = {}", /ours\.toml:1: checks.*tool: is required/],
  [
    '[[checks]]\ntool = "a"\nargs = { b = "{servce}" }',
    /ours\.toml:3: checks.*args: has no value for \{servce\}\. Use/,
  ],
  ['[[advice]]\nen = "a"\nkinds = ["cpus"]', /ours\.toml:3: advice.*kinds.*must be one of/],
  ["checks = [", /ours\.toml:1.*not valid TOML/],
])("refuses %j with the file, the key and a remedy", (toml, message) => {
  expect(() => withOwn(toml)).toThrow(message);
});

it("refuses a folder that is not there", () => {
  expect(() => loadPlaybooks([join(tempDir(), "gone")])).toThrow(/gone: cannot be read.*playbooks\.folders/);
});

it("keeps a label's value as data, and leaves out a check whose label is missing", () => {
  const toml = `checks = [
    { tool = "whole", args = { a = "{labels.pod}" } },
    { tool = "quoted", args = { a = 'up{pod="{labels.pod}"}' } },
    { tool = "bare", args = { a = "rate({labels.pod}[5m])" } },
    { tool = "missing", args = { a = "{labels.node}" } },
  ]`;
  const pod = '"} or {service}\\';
  const { checks, withheld } = planFor(withOwn(toml, "general"), { service: "shop", labels: { pod } });
  expect(checks.map(({ args }) => args.a)).toEqual([pod, String.raw`up{pod="\"} or {service}\\"}`]);
  expect(withheld).toMatchObject([{ tool: "bare", outcome: { status: "refused" } }]);
});

it("fits a playbook to the service that the catalogue names, whatever the alert's labels", () => {
  const ours = { ...parsePlaybook("ours", `matchers = ["{service='orders-db', job=postgres}"]`), unfamiliar: [] };
  const chosenFor = (service: string) => planFor([ours], { service, labels: { job: "postgres" } }).playbooks;
  expect([chosenFor("orders-db"), chosenFor("users-db")]).toEqual([["ours"], []]);
});

it("opens a stored playbook whose matchers are now refused, and runs it for no alert", () => {
  const written = `matchers = ['alertname=~"(?!Test).+"']\nadvice = [{ en = "Look" }]`;
  expect(() => parsePlaybook("old", written)).toThrow(/old\.toml:1: matchers.*no lookarounds/);
  const stored = { ...parseStoredPlaybook("old", written), unfamiliar: [] };
  expect(stored.advice).toHaveLength(1);
  expect(planFor([stored], { labels: { alertname: "Down" } }).playbooks).toEqual([]);
});
