import { expect, it } from "vitest";
import { parseToml } from "../../core/config/toml.ts";
import { configSchema } from "../../src/config.ts";
import { type Alert, digestOf } from "../alerts/alert.ts";
import { readMember } from "../alerts/senders/alertmanager.ts";
import { routerFor } from "./routing.ts";

const SOURCE = 'alert_sources.am = { type = "alertmanager", secret = "a-secret", deliver_to = ["hook:default"] }\n';

const routeOf = (toml: string, labels: object, more?: Partial<Alert>) =>
  routerFor(configSchema.parse(parseToml(SOURCE + toml, "")), new Date())("am", {
    ...readMember({ status: "firing", labels: { alertname: "Down", ...labels } }),
    ...more,
  });

it("groups by the same key as open incidents have, for routes that neither nest nor stop", () => {
  const routes = `
    alert_routes.b = { matchers = ["team=db"], group_by = ["team", "service"] }
    alert_routes.skipped = { matchers = ["team=web"] }
    alert_routes.a = { severity = ["critical"], group_by = ["other"] }`;
  expect(routeOf(routes, { team: "db", app: "cart" }).group).toBe(digestOf(["am", ["b", "a"], ["db", "cart"]]));
});

it("stops by order and not by place, and never a route of the same order or of none", () => {
  const route = (id: string, keys: string) => `alert_routes.${id} = { deliver_to = ["hook:${id}"]${keys} }`;
  const routes = [
    route("9", ", order = 1, stop = true"),
    route("1", ", order = 2"),
    route("tied", ", order = 1"),
    route("plain", ""),
  ];
  expect(routeOf(routes.join("\n"), {}).targets).toEqual(["hook:9", "hook:tied", "hook:plain"]);
});

it("keeps an alert in its group when a rise in severity takes it to a route that stops", () => {
  const routes = `
    alert_routes.bad = { order = 1, stop = true, severity = ["critical"], deliver_to = ["hook:bad"] }
    alert_routes.rest = { order = 2, deliver_to = ["hook:rest"] }`;
  const [warning, critical] = ["warning", "critical"].map((severity) => routeOf(routes, { severity }));
  expect([warning.targets, critical.targets, warning.group]).toEqual([["hook:rest"], ["hook:bad"], critical.group]);
});

it("gives a child its parent's policy, unless it drops, and drops no alarm of our own", () => {
  const routes = `
    alert_routes.db = { deliver_to = ["hook:db"], escalation = "dba" }
    alert_routes.eu = { parent = "db", matchers = ["region=eu"], deliver_to = ["hook:eu"] }
    alert_routes.dev = { parent = "db", matchers = ["env=dev"], drop = "unless_delivered" }`;
  expect(routeOf(routes, { region: "eu", env: "dev" })).toMatchObject({
    ...{ targets: ["hook:eu"], policies: ["dba"], dropped: false },
  });
  expect(routeOf(routes, { env: "dev" }).dropped).toBe(true);
  expect(routeOf(routes, { env: "dev" }, { isOurs: true })).toMatchObject({
    dropped: false,
    targets: ["hook:default"],
  });
});
