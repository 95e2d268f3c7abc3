import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { createRedactor } from "../../core/redact/redact.ts";
import { tempDir } from "../../test/support/cleanup.ts";
import { connectTo } from "../../test/support/databases.ts";
import { install } from "../../test/support/dutyroom.ts";
import { describeWith, startPrometheus } from "../../test/support/servers.ts";
import { cluster } from "../../test/support/stores.ts";
import { serveMock } from "../../test/support/telemetry/mock.ts";
import { HTTP_SOURCES } from "../../test/support/telemetry/replies.ts";
import { loadSettings } from "../config.ts";
import { examineAll } from "./doctor.ts";

const REPLIES = Object.assign({}, ...Object.values(HTTP_SOURCES).map(({ replies }) => replies));

describeWith(["postgres", "redis", "prometheus"], "doctor", () => {
  it("passes every part that works, and names the remedy for each once it breaks", async () => {
    let isRevoked = false;
    const url = await serveMock(({ path }) =>
      isRevoked ? [401, {}] : [path in REPLIES ? 200 : 404, REPLIES[path] ?? {}],
    );
    const [store, prometheus] = await Promise.all([cluster.prepare(), startPrometheus("")]);
    const folder = tempDir();
    writeFileSync(join(folder, "runbook.md"), "# Failover\nBy hand.");
    const tables = (place: string, program: string) => `
      [sources]
      prom = { type = "prometheus", url = "${prometheus.url}" }
      am = { type = "alertmanager", url = "${url}" }
      loki = { type = "loki", url = "${url}" }
      tempo = { type = "tempo", url = "${url}" }
      es = { type = "elasticsearch", url = "${url}", index = "logs" }
      jaeger = { type = "jaeger", url = "${url}" }
      lab = { type = "gitlab", url = "${url}", repositories = ["acme/shop"] }
      k8s = { type = "kubernetes", url = "${url}", token = "for-tests", namespaces = ["shop"] }
      code = { type = "github", url = "${url}", repositories = ["acme/shop"] }
      files = { type = "log_files", paths = ['${place}/*.md'] }
      db = { type = "postgres", url = "${store.env.DUTYROOM_DATABASE_URL}${place === folder ? "" : "_gone"}" }
      cache = { type = "redis", url = "${store.redis.url}" }
      far = { type = "prometheus", url = "${url}", run_on = "dmz" }
      [knowledge_bases.wiki]
      path = '${place}'
      [mcp_servers.odd]
      command = '${process.execPath}'
      args = ['${program}']
      env = { JOURNAL = '${join(tempDir(), "journal")}' }`;

    async function examine(toml: string) {
      const script = () => (isRevoked ? { status: 401, error: "Incorrect API key" } : "OK");
      const installed = await install({ mode: { ...cluster, prepare: async () => store }, script, toml });
      const settings = await loadSettings(installed.writeConfig(), installed.env);
      const found: Record<string, string> = {};
      for await (const { subject, result, detail } of examineAll(settings, createRedactor([]))) {
        found[subject.replace(/ \(.*/, "")] = `${result}: ${detail}`;
      }
      return found;
    }
    const remedies = {
      database: "Upgrade Dutyroom",
      Redis: "DUTYROOM_REDIS_URL",
      "model main": "Check api_key",
      "source prom": "Check that it is running and that sources.prom.url is right",
      "source am": "[sources.am]",
      "source loki": "Check the credentials under [sources.loki]",
      "source tempo": "Check the credentials under [sources.tempo]",
      "source es": "Check the credentials under [sources.es]",
      "source jaeger": "Check the credentials under [sources.jaeger]",
      "source lab": "Check the credentials under [sources.lab]",
      "source k8s": "Check the credentials under [sources.k8s]",
      "source code": "Check the credentials under [sources.code]",
      "source files": "Check sources.files.paths",
      "source db": "[sources.db]",
      "source cache": "[sources.cache]",
      "knowledge base wiki": "[knowledge_bases.wiki]",
      "MCP server odd": "Check command, args and env",
    };

    const well = await examine(tables(folder, fromPackageRoot("test/support/awkward-mcp-server.js")));
    for (const subject of [...Object.keys(remedies), "data folder"]) expect.soft(well[subject], subject).toMatch(/^ok/);
    expect(well["source far"]).toBe("unchecked: run doctor on a worker with the label dmz");

    isRevoked = true;
    await Promise.all([store.redis.stop(), prometheus.stop()]);
    await (await connectTo(store.env.DUTYROOM_DATABASE_URL)).send("insert into applied_migrations values ('later')");
    const broken = await examine(tables(join(folder, "gone"), join(folder, "gone.js")));
    for (const [subject, remedy] of Object.entries(remedies)) {
      expect.soft(broken[subject], subject).toMatch(/^failed/);
      expect.soft(broken[subject], subject).toContain(remedy);
    }
  });
});
