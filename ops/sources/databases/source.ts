import type { ProbeResult } from "../../../core/features/finding.ts";
import { withDeadline } from "../../../core/util/abort.ts";
import type { ReadContext } from "../../clients/settings.ts";
import { defineSource, probeFailed } from "../source.ts";
import { examineActivity } from "./activity.ts";
import { cancelTool } from "./cancel.ts";
import type { Database } from "./engine.ts";
import { examineLocks } from "./locks.ts";
import { openDatabase } from "./open.ts";
import { questionTools } from "./questions.ts";
import { examineReplication } from "./replication.ts";
import { gapIn } from "./sessions.ts";
import { type DatabaseSettings, databaseSettings } from "./settings.ts";
import { examineSlowQueries } from "./slow-queries.ts";
import { surveyTool } from "./survey.ts";

export const databaseSource = defineSource({
  types: ["postgres", "mysql"],
  schema: databaseSettings,
  probe,
  tools(group, clock) {
    const cancel = cancelTool(group);
    return [
      surveyTool(group, clock, {
        name: "db_activity",
        description: "Database connections against the limit, and long or idle-in-transaction sessions.",
        kinds: ["db_connections"],
        examine: examineActivity,
      }),
      surveyTool(group, clock, {
        name: "db_locks",
        description: "Who blocks whom in the databases, with the session at the root of each pile-up.",
        kinds: ["db_locks"],
        examine: (source, visit) => examineLocks(source, visit, cancel.name),
      }),
      surveyTool(group, clock, {
        name: "db_slow_queries",
        description: "Slow statements running now in the databases, and the costliest over time.",
        kinds: ["slow_queries"],
        examine: examineSlowQueries,
      }),
      surveyTool(group, clock, {
        name: "db_replication",
        description: "Database replication: lag, broken links and slots.",
        kinds: ["replication"],
        examine: examineReplication,
      }),
      cancel,
      ...questionTools(group),
    ];
  },
});

async function probe(source: DatabaseSettings, { signal }: ReadContext): Promise<string | ProbeResult> {
  const signedIn = <Result>(url: string, read: (database: Database) => Promise<Result>) =>
    withDeadline(source.timeout, signal, async (ended) =>
      read(await openDatabase({ ...source, url }, { ended, queries: new Set() })),
    );
  // MySQL tells of a missing grant only by refusing to list the sessions.
  const gap = await signedIn(source.url, (database) => database.sessions().then(() => gapIn(database)));
  for (const key of ["viewer_url", "operator_url", "admin_url"] as const) {
    const url = source.questions?.[key];
    if (!url) continue;
    await signedIn(url, gapIn).catch((cause) => Promise.reject(new Error(`questions.${key}`, { cause })));
  }
  return gap ? probeFailed(`signed in, but ${gap}`) : "signed in, and sees every session";
}
