import { defineSource } from "../../source.ts";
import { DIAGNOSIS_TOOLS } from "./diagnosis/tools.ts";
import { inspectionTools } from "./inspect.ts";
import { queryTool } from "./query-tool.ts";
import { prometheusSchema } from "./settings.ts";

export const prometheusSource = defineSource(["prometheus"], prometheusSchema, (group, clock) => [
  queryTool(group, clock),
  ...DIAGNOSIS_TOOLS.map((tool) => tool(group, clock)),
  ...inspectionTools(group, clock),
]);
