import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { assembleCrew } from "../agents/agents.ts";
import { fromPackageRoot } from "../core/db/package-root.ts";
import { jsonSchemaOf, type Tool } from "../core/tools/tool.ts";
import { tempDir } from "../test/support/cleanup.ts";
import { startDutyroom } from "../test/support/dutyroom.ts";
import { describeWith } from "../test/support/servers.ts";
import { loadSettings } from "./config.ts";
import { openFeatures } from "./open-features.ts";

/** Nothing connects while tools are only listed. */
const NOWHERE = "127.0.0.1:9";
const source = (type: string, keys = `url = "http://${NOWHERE}"`) => `[sources.${type}]\ntype = "${type}"\n${keys}\n`;

/** Each section lists the tools that its TOML adds to those before it. */
const SECTIONS = [
  {
    title: "With no configuration",
    toml: "",
    tested: "On a real Linux host, with real Postgres and bubblewrap. `shell` and `run_code` need bubblewrap.",
  },
  {
    title: "With alerts, services, rotas and changes",
    toml: `[alert_sources.am]\ntype = "alertmanager"\nsecret = "an-alert-secret"
      [change_sources.ci]\ntype = "generic"\nsecret = "a-change-secret"
      [services.web]\n[rotas.sre]\npeople = ["alice"]\ntimezone = "UTC"\nstart = "2030-01-01"
      [people.alice]\naccounts = ["hook:alice"]
      [channels.hook]\ntype = "webhook"\nsecret = "a-hook-secret"\nreply_url = "http://${NOWHERE}"`,
    tested: "Through the whole product, on real Postgres.",
  },
  {
    title: "[Prometheus](sources/prometheus.md) and [objectives](inspection.md)",
    toml: `${source("prometheus")}[slos.web]\nobjective = 99.9\nservice = "web"`,
    tested:
      "Against real Prometheus 2.42 with made-up history. The [fault lab](lab.md) runs the `check_` tools on live scrapes.",
  },
  { title: "[Alertmanager](silences.md)", toml: source("alertmanager"), tested: "Against real Alertmanager." },
  {
    title: "[Probes](inspection.md) and [the web](sandbox.md)",
    toml: '[probes]\nallowed_hosts = ["example.com"]\n[web]\nallowed_hosts = ["example.com"]',
    tested: "Against HTTP, TCP, TLS and DNS servers on loopback.",
  },
  {
    title: "[Logs](sources/logs.md)",
    toml: source("loki") + source("gc_logs", 'paths = ["gc.log"]'),
    tested:
      "On real files. Loki and Elasticsearch against mocks only; OpenSearch has a heavy suite for the real server.",
  },
  {
    title: "[Traces](sources/traces.md)",
    toml: source("jaeger"),
    tested: "Jaeger against a mock, and in a heavy suite against the real server. Tempo against a mock only.",
  },
  {
    title: "[Kubernetes](sources/kubernetes.md)",
    toml: source("kubernetes", `url = "https://${NOWHERE}"\ntoken = "a-cluster-token"\nallow_writes = true`),
    tested: "Against a mock, and in a heavy suite against real kube-apiserver, etcd and controllers, with no kubelet.",
  },
  {
    title: "[PostgreSQL, MySQL and Redis](sources/databases.md)",
    toml:
      source(
        "postgres",
        `url = "postgres://${NOWHERE}/a"\nquestions = { viewer_url = "postgres://${NOWHERE}/a", glossary = { a = "b" } }`,
      ) + source("redis", `url = "redis://${NOWHERE}"`),
    tested: "Against real PostgreSQL 15, MariaDB 10.11 and Redis 7. Never against MySQL itself.",
  },
  {
    title: "[GitHub and GitLab](sources/git.md)",
    toml: source(
      "github",
      `url = "http://${NOWHERE}"\ntoken = "a-forge-token"\nrepositories = ["a/b"]\nallow_writes = true`,
    ),
    tested: "Against mocks only.",
  },
];

function describeTool(tool: Tool): string {
  const { properties = {}, required = [] } = jsonSchemaOf(tool) as { properties?: object; required?: string[] };
  const parameters = Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`));
  const effect = tool.effect === "read" ? "" : tool.confined ? " Writes in the workspace." : " **Write.**";
  return `- \`${tool.name}(${parameters.join(", ")})\`${effect} ${tool.description.replace(/\s+/g, " ")}`;
}

describeWith(["bubblewrap"], "the tool reference", () => {
  it("lists what the code offers; `npx vitest run src/tool-reference -u` writes it again", async () => {
    const { runtime } = (await startDutyroom()).app;
    const page = [
      "# Tool reference",
      "Generated from the code. `?` marks an optional argument. `npm run test:heavy` runs the heavy suites.",
    ];
    const listed = new Set<string>();
    const [dataDir, file] = [tempDir(), join(tempDir(), "config.toml")];
    for (const [at, { title, tested }] of SECTIONS.entries()) {
      writeFileSync(
        file,
        SECTIONS.slice(0, at + 1)
          .map(({ toml }) => toml)
          .join("\n"),
      );
      const { config } = await loadSettings(file, {});
      const tools = openFeatures(runtime, config, { hasModel: true, workerPlaces: 1 }).flatMap(
        ({ tools = [] }) => tools,
      );
      const { toolbox, agents } = assembleCrew(runtime, config, { dataDir, configFiles: [] }, tools);
      const added = (await toolbox.toolsOf(agents.get("sre"))).filter(({ name }) => !listed.has(name));
      expect([title, added.length > 0]).toEqual([title, true]);
      for (const { name } of added) listed.add(name);
      page.push(`## ${title}`, `Tested: ${tested}`, added.map(describeTool).join("\n"));
    }
    await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot(fromPackageRoot("docs/tool-reference.md"));
  });
});
