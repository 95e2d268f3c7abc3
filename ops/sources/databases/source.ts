import { defineSource } from "../source.ts";
import { examineActivity } from "./activity.ts";
import { cancelTool } from "./cancel.ts";
import { examineLocks } from "./locks.ts";
import { questionTools } from "./questions.ts";
import { examineReplication } from "./replication.ts";
import { databaseSettings } from "./settings.ts";
import { examineSlowQueries } from "./slow-queries.ts";
import { surveyTool } from "./survey.ts";

export const databaseSource = defineSource(["postgres", "mysql"], databaseSettings, (group, clock) => {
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
});
