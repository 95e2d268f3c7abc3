import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { UsageError } from "../../../core/util/errors.ts";
import { tempDir } from "../../../test/support/cleanup.ts";
import { forAll, mangled, unlessRefused } from "../../../test/support/properties.ts";
import { testByFiles } from "../../cli/routes/by-files.ts";
import { loadSettings } from "../../config.ts";
import { importAlertmanager } from "./import.ts";

const VALUES = readFileSync(new URL("../../../test/fixtures/alertmanager/values.yaml", import.meta.url), "utf8");
const MONDAY_NOON_IN_SHANGHAI = "2030-01-07T04:00:00Z";

function saved(toml: string) {
  const file = join(tempDir(), "config.toml");
  writeFileSync(file, toml);
  return file;
}

const tester =
  (yaml: string) =>
  (labels: Record<string, string>, at = MONDAY_NOON_IN_SHANGHAI) =>
    testByFiles(saved(importAlertmanager(yaml, "am.yml").toml), { labels, at: new Date(at) });

describe("the values of a kube-prometheus-stack", () => {
  const test = tester(VALUES);

  it.each([
    [{ team: "payments" }, { deliverTo: ["am-slack:#payments-alerts"] }],
    [{ team: "storage" }, { deliverTo: ["am-telegram:-1001234567890#42"] }],
    [{ team: "payments", severity: "info" }, { dropped: true }],
    [{ team: "payments", env: "dev" }, { dropped: true }],
    [{ severity: "critical" }, { dropped: false, deliverTo: [] }],
    [{ service: "reports" }, { dropped: false, deliverTo: [] }],
    [{ app: "reports" }, { dropped: true }],
    [{ team: "db", alertname: "KubePodNotReady" }, { inhibitRules: ["am-4"] }],
  ])("route %j", async (labels, outcome) => {
    expect(await test(labels)).toMatchObject(outcome);
  });

  it.each([
    [{ team: "payments", version: "1.10" }, "2030-01-07T09:59:00Z", false],
    [{ team: "payments", version: "1.10" }, "2030-01-07T10:00:00Z", true],
    [{ team: "db" }, "2030-01-06T12:00:00Z", true],
    [{ team: "db" }, "2030-12-24T22:59:00Z", false],
    [{ team: "db" }, "2030-12-24T23:00:00Z", true],
  ])("hold %j at %s: %s", async (labels, at, held) => {
    expect(await test(labels, at)).toMatchObject({ held, dropped: false });
  });

  it("list what is not carried, and give away no secret", () => {
    const { toml, notes } = importAlertmanager(VALUES, "values.yaml");
    const missed = [
      "pagerduty_configs",
      "webhook_configs",
      "email_configs",
      "repeat_interval",
      "templates",
      "Watchdog",
    ];
    expect(missed.filter((word) => !notes.some((note) => note.includes(word)))).toEqual([]);
    expect(toml + notes.join()).not.toMatch(/-secret/);
    expect(toml).toContain('password_env = "SMTP_PASSWORD"');
  });

  it("get no channel for a receiver that is given a target", () => {
    const { toml } = importAlertmanager(VALUES, "values.yaml", { receivers: ["payments=room:a", "payments=room:b"] });
    expect(toml).toContain('deliver_to = ["room:a", "room:b"]');
    expect(toml).not.toContain("slack");
  });
});

const SMALL = `
route:
  receiver: "null"
  routes: [{ receiver: pager, matchers: ['team =~ "db|web"'], mute_time_intervals: [nights] }]
receivers: [{ name: "null" }, { name: pager, slack_configs: [{ channel: ops }] }]
inhibit_rules: [{ source_match: { a: b }, target_matchers: [c!=d], equal: [e] }]
time_intervals: [{ name: nights, time_intervals: [{ times: [{ start_time: "00:00", end_time: "03:00" }] }] }]
`;

it("finds the config in a Secret among other manifests, and in a file with CRLF", () => {
  const secret = { kind: "Secret", data: { "alertmanager.yaml": Buffer.from(SMALL).toString("base64") } };
  const forms = [
    `kind: Namespace\n---\n${stringify(secret)}`,
    SMALL.replaceAll("\n", "\r\n"),
    JSON.stringify(parse(SMALL)),
  ];
  for (const form of forms) expect(importAlertmanager(form, "am.yml")).toEqual(importAlertmanager(SMALL, "am.yml"));
});

it.each([
  ["a pattern that we cannot run", ["db|web", `db|${"x".repeat(4000)}`], "routes under it are not carried"],
  ["a receiver that the file lacks", ["name: pager", "name: other"], "is not defined"],
  ["an integration that we do not know", ["slack_configs", "future_configs"], "future_configs is not carried"],
  ["a channel that is a template", ["channel: ops", "channel: '{{ .GroupLabels.x }}'"], "no fixed channel"],
  ["a time that is no time", ['"03:00"', '"25:00"'], "mutes nothing"],
])("neither drops nor mutes for %s", async (_what, [from, to], note) => {
  const yaml = SMALL.replace(from, to);
  expect(await tester(yaml)({ team: "db" })).toMatchObject({ dropped: false, held: false });
  expect(importAlertmanager(yaml, "am.yml").notes.join()).toContain(note);
});

it.each([
  ["groups: []", [], "has no route"],
  ["route:\n  key: hunter2: [", [], /^am.yml:2: is not valid YAML(?!.*hunter2)/s],
  ["route: &loop { receiver: a, routes: [*loop] }", [], "is not valid YAML"],
  ["route: { receiver: a, routes: { receiver: b } }", [], "route.routes: must be a list"],
  [SMALL.replace("[nights]", "[days]"), [], 'the time interval "days"'],
  [SMALL, ["pagr=room:a"], 'Did you mean "pager"?'],
  [SMALL, ["pager=ops"], "is not a target"],
])("refuses %j with %j", (yaml, receivers, message) => {
  expect(() => importAlertmanager(yaml, "am.yml", { receivers })).toThrow(message);
});

it("writes a config that loads, or refuses, whatever slips the file has", async () => {
  const file = saved("");
  await forAll(mangled(SMALL, VALUES), async (yaml) => {
    const imported = await unlessRefused(() => importAlertmanager(yaml, "am.yml"), UsageError);
    if (!imported) return;
    writeFileSync(file, imported.toml);
    await loadSettings(file, {});
  });
});
