import { defineSource, probeFailed } from "../../source.ts";
import { askPrometheus } from "./client.ts";
import { DIAGNOSIS_TOOLS } from "./diagnosis/tools.ts";
import { inspectionTools } from "./inspect.ts";
import { queryTool } from "./query-tool.ts";
import { prometheusSchema } from "./settings.ts";
import { readHighest } from "./summary.ts";

export const prometheusSource = defineSource({
  types: ["prometheus"],
  schema: prometheusSchema,
  async probe(source, context) {
    const reply = await askPrometheus(source, "query", { query: "vector(1)" }, context, readHighest);
    return reply.status === "failed" ? probeFailed(reply.reason, reply.tryInstead) : "answers queries";
  },
  tools: (group, clock) => [
    queryTool(group, clock),
    ...DIAGNOSIS_TOOLS.map((tool) => tool(group, clock)),
    ...inspectionTools(group, clock),
  ],
});
