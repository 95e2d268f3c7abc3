import { access, constants } from "node:fs/promises";
import { z } from "zod";
import { examine, type Finding, type ProbeResult } from "../../core/features/finding.ts";
import type { Redactor } from "../../core/redact/redact.ts";
import { withDeadline } from "../../core/util/abort.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { alertmanagerClient } from "../../ops/clients/alertmanager/client.ts";
import { Setback } from "../../ops/clients/rest-api.ts";
import type { Named, ReadContext } from "../../ops/clients/settings.ts";
import type { Database } from "../../ops/sources/databases/engine.ts";
import { openDatabase } from "../../ops/sources/databases/open.ts";
import { sampleRedis } from "../../ops/sources/databases/redis/sample.ts";
import { gapIn } from "../../ops/sources/databases/sessions.ts";
import type { DatabaseSettings } from "../../ops/sources/databases/settings.ts";
import { forgeFor, repositoriesOf } from "../../ops/sources/git/repositories.ts";
import { openCluster, pathTo } from "../../ops/sources/kubernetes/cluster.ts";
import { PODS } from "../../ops/sources/kubernetes/objects.ts";
import { findFiles } from "../../ops/sources/logs/files/find.ts";
import { openLogStore } from "../../ops/sources/logs/source.ts";
import { askPrometheus } from "../../ops/sources/metrics/prometheus/client.ts";
import { readHighest } from "../../ops/sources/metrics/prometheus/summary.ts";
import type { SourceSettings } from "../../ops/sources/registry.ts";
import { openTraceStore } from "../../ops/sources/traces/source.ts";
import type { Config } from "../config.ts";

const NEVER = new AbortController().signal;

const failed = (...lines: (string | undefined)[]): ProbeResult => ({
  result: "failed",
  detail: lines.join("\n").trim(),
});
const unlessGaps = (gaps: string[], detail: string) => (gaps.length > 0 ? failed(...gaps) : detail);

export const examineSources = ({ sources, worker }: Config, redactor: Redactor): Promise<Finding[]> =>
  Promise.all(
    Object.entries(sources).map(([id, settings]) => examineSource(id, settings, worker.labels, redactor.redact)),
  );

export async function examineSource(
  id: string,
  settings: SourceSettings,
  labels: string[],
  redact: Redactor["redact"],
): Promise<Finding> {
  const subject = `source ${id} (${settings.type})`;
  if (settings.run_on && !labels.includes(settings.run_on)) {
    return { subject, result: "unchecked", detail: `run doctor on a worker with the label ${settings.run_on}` };
  }
  const finding = await examine(subject, () =>
    probe({ ...settings, id }, { signal: NEVER, redact }).catch(withItsRemedy),
  );
  if (finding.result !== "failed" || /\b(sources\.|grant|privilege)/i.test(finding.detail)) return finding;
  return { ...finding, detail: `${finding.detail}\nCheck that it is up, and the keys under [sources.${id}].` };
}

function withItsRemedy(error: unknown): ProbeResult {
  if (!(error instanceof Setback) || error.outcome.status !== "failed") throw error;
  return failed(error.message, error.outcome.tryInstead);
}

/** One small read, through the client that the source's tools use. */
async function probe(source: Named<SourceSettings>, context: ReadContext): Promise<string | ProbeResult> {
  const lastMinute = { fromMs: Date.now() - MINUTE_MS, toMs: Date.now() };
  switch (source.type) {
    case "prometheus": {
      const reply = await askPrometheus(source, "query", { query: "vector(1)" }, context, readHighest);
      return reply.status === "failed" ? failed(reply.reason, reply.tryInstead) : "answers queries";
    }
    case "alertmanager":
      await alertmanagerClient(source, context).silences();
      return "lists its silences";
    case "loki":
    case "elasticsearch":
    case "opensearch":
      return unlessGaps(
        (await openLogStore(source).read({ ...lastMinute, limit: 1 }, context)).gaps,
        "answers searches",
      );
    case "jaeger":
    case "tempo":
      await openTraceStore(source).find(lastMinute, context);
      return "answers searches";
    case "log_files":
    case "gc_logs": {
      const { files, gaps } = await findFiles(source);
      const unreadable = (path: string) => gaps.push(`Cannot read ${path}. Give this user read access.`);
      for (const { path } of files) await access(path, constants.R_OK).catch(() => unreadable(path));
      return unlessGaps(gaps, `readable files: ${files.length}`);
    }
    case "kubernetes": {
      const { api, namespaces = [undefined], scope } = await openCluster(source, undefined, context);
      for (const namespace of namespaces) await api.json(`${pathTo(PODS, namespace)}?limit=1`, z.object({}));
      return `lists pods of ${scope}`;
    }
    case "github":
    case "gitlab": {
      const repositories = repositoriesOf(source);
      for (const repository of repositories) await forgeFor(repository, context).releases();
      return `readable repositories: ${repositories.length}`;
    }
    case "postgres":
    case "mysql":
      return probeDatabase(source);
    case "redis":
      await withDeadline(source.timeout, NEVER, (ended) => sampleRedis(source.url, { ended, queries: new Set() }));
      return "answers INFO";
  }
}

async function probeDatabase(source: DatabaseSettings): Promise<string | ProbeResult> {
  const signedIn = <Result>(url: string, read: (database: Database) => Promise<Result>) =>
    withDeadline(source.timeout, NEVER, async (ended) =>
      read(await openDatabase({ ...source, url }, { ended, queries: new Set() })),
    );
  // MySQL tells of a missing grant only by refusing to list the sessions.
  const gap = await signedIn(source.url, (database) => database.sessions().then(() => gapIn(database)));
  for (const key of ["viewer_url", "operator_url", "admin_url"] as const) {
    const url = source.questions?.[key];
    if (!url) continue;
    await signedIn(url, gapIn).catch((cause) => Promise.reject(new Error(`questions.${key}`, { cause })));
  }
  return gap ? failed(`signed in, but ${gap}`) : "signed in, and sees every session";
}

/** A sender calls us, so nothing here can try it. */
export function examineSenders({ alert_sources, change_sources, server }: Config): Finding[] {
  return Object.entries({ alert: alert_sources, change: change_sources }).flatMap(([kind, senders]) =>
    Object.entries<{ type: string }>(senders).map(([id, { type }]) => ({
      subject: `${kind} source ${id} (${type})`,
      result: "unchecked",
      detail: `have it send a test to ${server.public_url ?? ""}/${kind}s/${id}`,
    })),
  );
}
