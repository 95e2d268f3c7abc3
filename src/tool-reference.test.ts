import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { fromPackageRoot } from "../core/db/package-root.ts";
import { jsonSchemaOf, type Tool } from "../core/tools/tool.ts";
import { SOURCES } from "../ops/sources/registry.ts";
import { tempDir } from "../test/support/cleanup.ts";
import { startDutyroom } from "../test/support/dutyroom.ts";
import { describeWith } from "../test/support/servers.ts";
import { loadSettings } from "./config.ts";
import { openFeatures } from "./open-features.ts";

/** Nothing connects while tools are only listed. */
const NOWHERE = "127.0.0.1:9";

const REFERENCES = Object.values(
  import.meta.glob("../ops/sources/**/reference.toml", { query: "?raw", import: "default", eager: true }),
);

/** The two comments that open a source's `reference.toml` are its title, and how it is tested. */
function sectionFor(types: string[]) {
  const toml = REFERENCES.find((text) => types.some((type) => text.includes(`type = "${type}"`)));
  if (!toml) throw new Error(`No reference.toml under ops/sources has a source of type ${types.join(" or ")}.`);
  const [title, tested] = toml.split("\n").map((line) => line.replace(/^# /, ""));
  return { title, tested, toml };
}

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
  ...SOURCES.map(({ types }) => sectionFor(types)),
  {
    title: "[Probes](inspection.md) and [the web](sandbox.md)",
    toml: '[probes]\nallowed_hosts = ["example.com"]\n[web]\nallowed_hosts = ["example.com"]',
    tested: "Against HTTP, TCP, TLS and DNS servers on loopback.",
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
    const { runtime, live } = (await startDutyroom()).app;
    const page = [
      "# Tool reference",
      "Generated from the code. `?` marks an optional argument. `npm run test:heavy` runs the heavy suites.",
    ];
    const listed = new Set<string>();
    const file = join(tempDir(), "config.toml");
    for (const [at, { title, tested }] of SECTIONS.entries()) {
      writeFileSync(
        file,
        SECTIONS.slice(0, at + 1)
          .map(({ toml }) => toml)
          .join("\n"),
      );
      const { toolbox, roster } = (await openFeatures(runtime, await loadSettings(file, {}), false, live)).agents;
      const added = (await toolbox.toolsOf(roster.agents.get("sre"))).filter(({ name }) => !listed.has(name));
      expect([title, added.length > 0]).toEqual([title, true]);
      for (const { name } of added) listed.add(name);
      page.push(`## ${title}`, `Tested: ${tested}`, added.map(describeTool).join("\n"));
    }
    await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot(fromPackageRoot("docs/tool-reference.md"));
  });
});
