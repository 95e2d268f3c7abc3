import { expect, it } from "vitest";
import { describeWith, startAlertmanager, startPrometheus } from "./servers.ts";

describeWith(["prometheus", "alertmanager"], "the test servers", () => {
  it("serve the config they were given until stopped", async () => {
    const rules = "groups: [{ name: probe, rules: [{ alert: Always, expr: vector(1) }] }]";
    const prometheus = await startPrometheus("rule_files: [rules.yml]", { "rules.yml": rules });
    const alertmanager = await startAlertmanager("{ route: { receiver: nobody }, receivers: [{ name: nobody }] }");
    expect(await (await fetch(`${prometheus.url}/api/v1/rules`)).text()).toContain("Always");
    expect(await (await fetch(`${alertmanager.url}/api/v2/receivers`)).json()).toEqual([{ name: "nobody" }]);
    await prometheus.stop();
    await expect(fetch(prometheus.url)).rejects.toThrow();
  });

  it("say why they did not start", async () => {
    await expect(startPrometheus("no_such_key: 1")).rejects.toThrow("no_such_key");
  });
});
