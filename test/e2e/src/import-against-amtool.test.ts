import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { testLabels } from "../../../ops/dry-runs/test-labels.ts";
import { directoryOf, loadSettings } from "../../../src/config.ts";
import { importAlertmanager } from "../../../src/import/alertmanager/import.ts";
import { alertSourceToml } from "../../support/alerts.ts";
import { tempDir } from "../../support/cleanup.ts";
import { requireProgram } from "../../support/programs.ts";
import { describeWith } from "../../support/servers.ts";

const [TREES, SEED] = [Number(process.env.PROPERTY_RUNS ?? 20), Number(process.env.PROPERTY_SEED ?? 1)];
const ALERTS_PER_TREE = 6;

/** Few values, so that routes often fit. An alert with a pod or an app has a service here, and none there. */
const VALUES = {
  alertname: ["Down", "DownHard", "Unnamed alert"],
  severity: ["critical", "warning", "page"],
  service: ["cart", "cart-api"],
  app: ["cart"],
  pod: ["cart-6f6cfc45b-h5m2n"],
  team: ["db", "DB", "1.10", "yes"],
  note: ['a, "b"', "C:\\new", "'x'", "数据 库", "{a=b}", "one\ntwo", "“a”｜b"],
};
const PATTERNS = [
  ".*",
  ".+",
  "",
  "cart",
  "art",
  "cart.*",
  "db|critical|",
  "(?i)db",
  "^Down",
  "\\d\\.\\d{1,2}",
  "[^,]*",
];
const CHATS = ["one", "two", "three", "0", "a/b=c"];

const quoted = (value: string) => `"${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
const some = <Value>(values: fc.Arbitrary<Value>, maxLength: number) => fc.array(values, { maxLength });

const name = fc.constantFrom(...Object.keys(VALUES));
const equality = name.chain((label) => fc.tuple(fc.constant(label), fc.constantFrom(...VALUES[label], "")));
const likeness = fc.tuple(name, fc.constantFrom(...PATTERNS));

const matcher = fc
  .tuple(
    fc.oneof(fc.tuple(equality, fc.constantFrom("=", "!=", "!=")), fc.tuple(likeness, fc.constantFrom("=~", "!~"))),
    fc.constantFrom("", " "),
    fc.boolean(),
  )
  .map(([[[label, value], operator], space, isBare]) => {
    const written = isBare && !/[,"\n]|\\n|\}$/.test(value) ? value : quoted(value);
    return [label, operator, written].join(space);
  });

const line = fc
  .tuple(fc.array(matcher, { minLength: 1, maxLength: 2 }), fc.constantFrom("%", "%", "{%}", "{ %, }"))
  .map(([matchers, form]) => form.replace("%", () => matchers.join(", ")));

const receiver = fc.constantFrom(...CHATS, "null", "null", "pager");
const conditions = fc.oneof(
  { weight: 4, arbitrary: fc.record({ matchers: some(line, 1) }) },
  fc.record({ match: some(equality, 1).map(Object.fromEntries) }),
  fc.record({ match_re: likeness.map((pair) => Object.fromEntries([pair])), matchers: some(line, 2) }),
);

const routesBelow = (depth: number): fc.Arbitrary<object[]> =>
  depth === 0
    ? fc.constant([])
    : fc.array(
        fc
          .tuple(conditions, fc.option(receiver, { nil: undefined, freq: 4 }), fc.boolean(), routesBelow(depth - 1))
          .map(([own, receiver, goesOn, routes]) => ({ ...own, receiver, continue: goesOn, routes })),
        { minLength: depth === 3 ? 2 : 0, maxLength: depth + 2 },
      );

const labelSet = fc.record(
  Object.fromEntries(Object.entries(VALUES).map(([label, values]) => [label, fc.constantFrom(...values, "")])),
);

const RECEIVERS = [
  ...[...CHATS, "null"].map((name) => ({ name })),
  { name: "pager", pagerduty_configs: [{ routing_key: "key" }] },
];

/** What cannot be carried goes to the source's own chat, which has that receiver's name. */
const OWN_TABLES = `
[channels.hook]
type = "webhook"
secret = "a-secret-for-tests"
reply_url = "http://127.0.0.1:9"
${alertSourceToml(["hook:pager"])}`;

describeWith(["amtool"], "an imported routing tree", () => {
  it("sends alerts where Alertmanager does", { timeout: 30_000 + TREES * 3000 }, async () => {
    const folder = tempDir();
    const [theirs, ours] = [join(folder, "alertmanager.yml"), join(folder, "config.toml")];
    async function receiversOf(labels: Record<string, string>) {
      const pairs = Object.entries(labels).flatMap(([label, value]) => (value ? `${label}=${quoted(value)}` : []));
      const args = ["config", "routes", "test", `--config.file=${theirs}`, "any=one", ...pairs];
      return (await promisify(execFile)(requireProgram("amtool"), args)).stdout.trim().split(",");
    }

    const seen = new Set<string>();
    const alerts = fc.array(labelSet, { minLength: ALERTS_PER_TREE, maxLength: ALERTS_PER_TREE });
    const cases = fc.noBias(fc.tuple(fc.record({ receiver, routes: routesBelow(3) }), alerts));
    const agrees = fc.asyncProperty(cases, async ([route, labelSets]) => {
      const yaml = stringify({ route, receivers: RECEIVERS });
      writeFileSync(theirs, yaml);
      const { toml } = importAlertmanager(yaml, theirs, { receivers: CHATS.map((chat) => `${chat}=hook:${chat}`) });
      writeFileSync(ours, toml + OWN_TABLES);
      const { config, disabled } = await loadSettings(ours, {});
      const roster = { coverOf: async () => ({ reserves: [] }), offDuty: new Set<string>() };
      const setup = { config, directory: directoryOf(config, disabled), roster };
      for (const labels of labelSets) {
        const all = await receiversOf(labels);
        const chats = [...new Set(all)].flatMap((one) => (one === "null" ? [] : `hook:${one}`));
        const { deliverTo, dropped, routes } = await testLabels(setup, { labels, at: new Date() });
        expect({ deliverTo: deliverTo.sort(), dropped, ends: routes.length }, JSON.stringify(labels)).toEqual({
          ...{ deliverTo: chats.sort(), dropped: chats.length === 0, ends: all.length },
        });
        seen.add(dropped ? "dropped" : all.includes("null") ? "saved from a drop" : "delivered");
        if (routes.some(({ parents }) => parents.length === 3)) seen.add("three deep");
      }
    });
    await fc.assert(agrees, { seed: SEED, numRuns: TREES, endOnFailure: !process.env.PROPERTY_RUNS });
    expect([...seen].sort()).toEqual(["delivered", "dropped", "saved from a drop", "three deep"]);
  });
});
