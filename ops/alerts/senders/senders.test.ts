import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse as parseYaml } from "yaml";
import { ZodError } from "zod";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { expectStorable, forAll, mangled, mangledJson, unlessRefused } from "../../../test/support/properties.ts";
import { ALERT_SEVERITIES } from "../alert.ts";
import { timeOf } from "./fields.ts";
import { alertSourceSchema, senderOf } from "./registry.ts";
import { isTrusted } from "./sns.ts";

const example = (name) => readFileSync(fromPackageRoot(`examples/alerts/${name}`), "utf8");

async function read(type, sent, { headers = {}, ...keys } = {}) {
  const topics = type === "cloudwatch" ? { topics: ["arn:aws:sns:eu-west-1:1:alarms"] } : {};
  const source = alertSourceSchema.parse({ type, secret: "secret", ...topics, ...keys });
  const body = Buffer.isBuffer(sent) ? sent : Buffer.from(typeof sent === "string" ? sent : JSON.stringify(sent));
  return senderOf(source).parse({ headers, query: {}, body }, source);
}

/** Runs the media type's script as Zabbix would, and returns the body that it posts. */
function zabbixBody(macros) {
  const [{ parameters, script }] = parseYaml(example("zabbix-media-type.yaml")).zabbix_export.media_types;
  const given = parameters.map(({ name, value }) => [name, macros[value.slice(1, -1)] ?? value]);
  let posted = "";
  class HttpRequest {
    addHeader() {}
    getStatus = () => 200;
    post(_url, body) {
      posted = body;
    }
  }
  runInNewContext(`(function () { ${script} })()`, { HttpRequest, value: JSON.stringify(Object.fromEntries(given)) });
  return posted;
}

const datadogBody = (variables) =>
  example("datadog-payload.json").replace(/\$(\w+)/g, (_, name) => JSON.stringify(variables[name] ?? "").slice(1, -1));

const zabbixProblem = { "EVENT.ID": "9", "EVENT.VALUE": "1", "EVENT.NSEVERITY": "4", "TRIGGER.ID": "7" };
const sentryHook = (resource) => ({ headers: { "sentry-hook-resource": resource } });

/** For each sender: a body about `place`, whose values and times differ with `n`, and what its firing must say. */
const SENDERS = {
  grafana: {
    body: (place, ok, n) => ({
      alerts: [
        {
          status: ok ? "resolved" : "firing",
          labels: { alertname: "Disk", host: place, severity: "critical" },
          valueString: `A=${n}`,
          panelURL: "",
          dashboardURL: "https://grafana.example.com/d/1",
        },
      ],
    }),
    says: { severity: "critical", description: "A=1", url: "https://grafana.example.com/d/1" },
  },
  cloudwatch: {
    body: (place, ok, n) => ({
      AlarmName: "Disk",
      AlarmArn: `arn:aws:cloudwatch:eu-west-1:1:alarm:${place}`,
      AlarmDescription: null,
      NewStateValue: ok ? "OK" : "ALARM",
      StateChangeTime: `2026-01-0${n}T03:04:05.678+0000`,
      Trigger: { Dimensions: [{ name: "InstanceId", value: place }] },
    }),
    says: { labels: { region: "eu-west-1", InstanceId: "a" }, startsAt: "2026-01-01T03:04:05.678Z" },
  },
  aliyun: {
    body: (place, ok, n) =>
      String(
        new URLSearchParams({
          alertName: "Disk",
          alertState: ok ? "OK" : "ALERT",
          triggerLevel: ok ? "OK" : "CRITICAL",
          ruleId: "r",
          metricName: "磁盘",
          curValue: `9${n}`,
          expression: "null",
          dimensions: ok ? `{instanceId=${place}, userId=1}` : `{userId=1, instanceId=${place}}`,
          timestamp: `176722560${n}`,
        }),
      ),
    says: {
      severity: "critical",
      summary: "磁盘 91",
      labels: { instanceId: "a" },
      startsAt: "2026-01-01T00:00:01.000Z",
    },
  },
  nightingale: {
    body: (place, ok, n) => {
      const event = { id: n, hash: place, rule_name: "Disk", severity: 1, is_recovered: ok, tags: ["path=/a=b"] };
      return ok ? event : [event];
    },
    says: { severity: "critical", labels: { path: "/a=b" } },
  },
  zabbix: {
    body: (place, ok, n) =>
      zabbixBody({
        ...zabbixProblem,
        "EVENT.ID": `${n}`,
        "EVENT.VALUE": ok ? "0" : "1",
        "EVENT.NAME": "Disk",
        "HOST.NAME": place,
        "EVENT.TAGSJSON": '[{"tag":"service","value":"db"}]',
      }),
    says: { severity: "critical", labels: { host: "a", service: "db" }, summary: undefined, url: undefined },
  },
  datadog: {
    body: (place, ok, n) =>
      datadogBody({
        ALERT_ID: "5",
        ALERT_SCOPE: ok ? `env:prod,host:${place}` : `host:${place},env:prod`,
        ALERT_TRANSITION: ok ? "Recovered" : "Triggered",
        ALERT_TYPE: ok ? "success" : "error",
        EVENT_TITLE: `[Triggered on {host:${place}}] Disk`,
        EVENT_MSG: `%%%\n"9${n}" used\n%%%`,
        DATE: `176722560${n}000`,
      }),
    says: { severity: "critical", description: '"91" used', labels: { host: "a", env: "prod" } },
  },
  sentry: {
    body: (place, ok, n) => ({
      action: ok ? "resolved" : "critical",
      data: { metric_alert: { id: n, projects: ["db"], alert_rule: { id: place, name: "Disk" } } },
    }),
    options: sentryHook("metric_alert"),
    says: { severity: "critical", labels: { service: "db" } },
  },
  uptime_kuma: {
    body: (place, ok, n) => ({
      msg: "news",
      heartbeat: { status: ok ? 1 : 0, time: `2026-01-0${n} 03:04:05.678`, msg: "timeout" },
      monitor: { id: place, name: "Disk" },
    }),
    says: { summary: "timeout", startsAt: "2026-01-01T03:04:05.678Z" },
  },
  pagerduty: {
    body: (place, ok, n) => ({
      event_action: ok ? "resolve" : "trigger",
      dedup_key: place,
      payload: ok ? undefined : { summary: "Disk", source: place, severity: "error", custom_details: { used: n } },
    }),
    says: { severity: "critical", labels: { source: "a" }, description: '{"used":1}' },
  },
  generic: {
    body: (place, ok, n) => ({
      Title: "Disk",
      host: place,
      state: ok ? "OK" : "bad",
      message: `9${n}`,
      tags: ["env:prod"],
    }),
    says: { summary: "91", labels: { host: "a", env: "prod" }, neverResolves: false },
  },
};

function expectToSurviveDamage(type, sent, options?) {
  const json = typeof sent === "string" ? sent.startsWith("{") && JSON.parse(sent) : sent;
  const bodies = json ? fc.oneof(mangledJson(json), mangled(JSON.stringify(json))) : mangled(sent);
  return forAll(bodies, async (body) => {
    const reading = await unlessRefused(() => read(type, body, options), Error, ZodError);
    for (const { cause } of reading?.unread ?? []) expect(["Error", "ZodError"]).toContain(cause.constructor.name);
    for (const { identity, name, severity, labels, startsAt, endsAt } of reading?.alerts ?? []) {
      expect([identity, name, ...Object.values(labels)].filter((text) => typeof text !== "string")).toEqual([]);
      expect(ALERT_SEVERITIES).toContain(severity);
      for (const time of [startsAt, endsAt]) expectStorable(time);
    }
  });
}

it("refuses a damaged body from Alertmanager, or reads alerts that can be stored", () =>
  expectToSurviveDamage("alertmanager", {
    alerts: [
      {
        status: "firing",
        labels: { alertname: "Disk" },
        annotations: { summary: "Full" },
        startsAt: "2026-03-31T09:30:00Z",
      },
    ],
  }));

describe.each(Object.entries(SENDERS))("%s", (type, { body, says, options }) => {
  const alertOf = async (...args) => (await read(type, body(...args), options)).alerts[0];

  it("reads a firing", async () => {
    expect(await alertOf("a", false, 1)).toMatchObject({ status: "firing", name: "Disk", ...says });
  });

  it("knows a repeat and a recovery for the same alert, and another place for another", async () => {
    const { identity } = await alertOf("a", false, 1);
    expect(await alertOf("a", false, 2)).toMatchObject({ identity });
    expect(await alertOf("a", true, 3)).toMatchObject({ identity, status: "resolved" });
    expect((await alertOf("b", false, 1)).identity).not.toBe(identity);
  });

  it("refuses a damaged body, or reads alerts that can be stored", () =>
    expectToSurviveDamage(type, body("a", false, 1), options));
});

it.each([
  ["grafana", { alerts: [{ status: "firing", labels: { alertname: "TestAlert", instance: "Grafana" } }] }],
  ["zabbix", zabbixBody({})],
  ["datadog", datadogBody({ ALERT_ID: "5", ALERT_TRANSITION: "Triggered", EVENT_TITLE: "[Triggered] [TEST] Disk" })],
  ["uptime_kuma", { heartbeat: null, monitor: null, msg: "Dutyroom Testing" }],
])("takes the test button of %s for no alert", async (type, body) => {
  const { test, alerts = [] } = await read(type, body);
  expect([test, alerts]).toEqual([expect.any(String), []]);
});

it("passes on Zabbix's acknowledgement, but no secret", async () => {
  const update = { ...zabbixProblem, "EVENT.UPDATE.STATUS": "1", "$DUTYROOM.SECRET": "hush" };
  expect((await read("zabbix", zabbixBody({ ...update, "EVENT.ACK.STATUS": "Yes" }))).alerts[0].status).toBe(
    "acknowledged",
  );
  expect(await read("zabbix", zabbixBody({ ...update, "EVENT.ACK.STATUS": "Yes", "EVENT.VALUE": "0" }))).toEqual({});
  expect(zabbixBody(update)).not.toContain("hush");
});

it("expects no end to a Sentry event, but lets the issue's resolution be one", async () => {
  const event = { issue_id: "3", title: "Oops", level: "fatal", tags: [["environment", "prod"]] };
  const [fired] = (await read("sentry", { action: "triggered", data: { event } }, sentryHook("event_alert"))).alerts;
  expect(fired).toMatchObject({ neverResolves: true, severity: "critical", labels: { env: "prod" } });
  const ended = await read(
    "sentry",
    { action: "resolved", data: { issue: { id: 3, title: "Oops" } } },
    sentryHook("issue"),
  );
  expect(ended.alerts).toMatchObject([{ identity: fired.identity, status: "resolved" }]);
  const plugin = await read("sentry", { id: "3", project: "web", event: { title: "Oops" } });
  expect(plugin.alerts).toMatchObject([{ identity: fired.identity, labels: { service: "web" } }]);
});

it("takes a Sentry event's service from its project, unless a tag names one", async () => {
  const url = "https://sentry.example.com/api/0/projects/acme/checkout-api/events/e4874d66/";
  const serviceWith = async (tags) => {
    const data = { event: { issue_id: "3", title: "Oops", project: 1, url, tags } };
    return (await read("sentry", { action: "triggered", data }, sentryHook("event_alert"))).alerts[0].labels.service;
  };
  expect([await serviceWith([]), await serviceWith([["service", "cart"]])]).toEqual(["checkout-api", "cart"]);
});

it.each([
  ["archived", "resolved"],
  ["ignored", "resolved"],
  ["unresolved", "firing"],
  ["assigned", undefined],
])("takes a Sentry issue that was %s for %s", async (action, status) => {
  const { alerts } = await read("sentry", { action, data: { issue: { id: 3, title: "Oops" } } }, sentryHook("issue"));
  expect(alerts?.[0].status).toBe(status);
});

it.each([
  ["Domain name example.com will expire in 21 days", "Domain name example.com"],
  ["Domain name testing.example will expire in -1 days", "Domain name testing.example"],
  ["[a][https://a] server certificate a will be expired in 7 days", "[a][https://a] server certificate a"],
  ["A notice of a kind yet to be invented", "A notice of a kind yet to be invented"],
])("takes Uptime Kuma's %j for a warning, and not for its test button", async (msg, name) => {
  expect(await read("uptime_kuma", { heartbeat: null, monitor: null, msg })).toMatchObject({
    alerts: [{ name, summary: msg, severity: "warning", status: "firing" }],
  });
});

it("does not take Datadog's reminder of a warning for a critical alert", async () => {
  const reminder = { ALERT_ID: "5", ALERT_TRANSITION: "Renotify", ALERT_PRIORITY: "P1", EVENT_TITLE: "Disk" };
  const severityAt = async (ALERT_TYPE) =>
    (await read("datadog", datadogBody({ ...reminder, ALERT_TYPE }))).alerts[0].severity;
  expect([await severityAt("warning"), await severityAt("error")]).toEqual(["warning", "critical"]);
});

it("does not take CloudWatch's missing data for a recovery", async () => {
  const sent = { ...SENDERS.cloudwatch.body("a", false, 1), NewStateValue: "INSUFFICIENT_DATA", OKActions: [] };
  expect((await read("cloudwatch", sent)).alerts).toMatchObject([
    { status: "firing", severity: "warning", neverResolves: true },
  ]);
});

it("reads CloudMonitor's event subscriptions", async () => {
  const meta = { sysEventMeta: { eventTime: "20260102T030405.678+0800" } };
  const { alerts } = await read("aliyun", {
    alert: { alertStatus: "TRIGGERED", dedupId: "d", eventName: "Reboot", meta },
  });
  expect(alerts).toMatchObject([{ name: "Reboot", startsAt: "2026-01-01T19:04:05.678Z" }]);
});

it("reads Uptime Kuma's form, and counts a certificate's reminders as one alert", async () => {
  const notice = async (days) => {
    const form = new FormData();
    form.set(
      "data",
      JSON.stringify({ heartbeat: null, monitor: null, msg: `[shop] certificate will expire in ${days} days` }),
    );
    const encoded = new Response(form);
    const headers = Object.fromEntries(encoded.headers);
    return (await read("uptime_kuma", Buffer.from(await encoded.arrayBuffer()), { headers })).alerts[0];
  };
  expect(await notice(7)).toMatchObject({ identity: (await notice(14)).identity, neverResolves: true });
});

describe("generic JSON", () => {
  it("follows a mapping, in UTF-16 too", async () => {
    const body = Buffer.from(
      `\uFEFF${JSON.stringify({ data: { items: [{ check: { title: "磁盘" }, up: true }] } })}`,
      "utf16le",
    );
    const keys = { fields: { alerts: "data.items", name: "check.title", status: "up" }, resolved_values: ["true"] };
    expect((await read("generic", body, keys)).alerts).toMatchObject([{ name: "磁盘", status: "resolved" }]);
  });

  it.each(["Critical!", "ｃｒｉｔｉｃａｌ", "SEV-1"])("takes %s for critical", async (severity) => {
    expect((await read("generic", { name: "Disk", severity })).alerts).toMatchObject([{ severity: "critical" }]);
  });

  it("refuses an id that has lost digits", async () => {
    const { unread } = await read("generic", '{"name":"Disk","id":12345678901234567890}');
    expect(String(unread[0].cause)).toContain("put it in quotes");
  });
});

it.each([
  ["2026-01-02 03:04:05 +0200", "2026-01-02T01:04:05.000Z"],
  ["2026-01-02 03:04:05 UTC", "2026-01-02T03:04:05.000Z"],
  ["2026-01-02T03:04:05.123456789Z", "2026-01-02T03:04:05.123Z"],
  ["2026-01-02 03:04:05", undefined],
  ["0001-01-01T00:00:00Z", undefined],
  ["0", undefined],
])("reads the time %s as %s", (written, time) => expect(timeOf(written)).toBe(time));

it.each([
  ["https://sns.eu-west-1.amazonaws.com/a.pem", true],
  ["https://sns.cn-north-1.amazonaws.com.cn/a.pem", true],
  ["http://sns.eu-west-1.amazonaws.com/a.pem", false],
  ["https://sns.s3-us-west-2.amazonaws.com/a.pem", false],
  ["https://sns.eu-west-1.amazonaws.com.example.com/a.pem", false],
  ["https://sns.eu-west-1.amazonaws.com@example.com/a.pem", false],
])("decides from its text whether %s is of SNS", (url, trusted) => expect(isTrusted(url)).toBe(trusted));
