import { z } from "zod";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import { checkCredentials, httpFields } from "../../clients/http.ts";
import type { Named } from "../../clients/settings.ts";
import { defineSource } from "../source.ts";
import { traceCompareTool } from "./compare.ts";
import { traceDependenciesTool } from "./dependencies.ts";
import { traceGetTool } from "./get.ts";
import { jaegerStore } from "./jaeger/store.ts";
import { traceSearchTool } from "./search.ts";
import { tempoStore } from "./tempo/store.ts";

const schema = z.strictObject({ type: z.enum(["jaeger", "tempo"]), ...httpFields }).superRefine(checkCredentials);

const openTraceStore = (source: Named<z.output<typeof schema>>) =>
  source.type === "jaeger" ? jaegerStore(source) : tempoStore(source);

export const traceSource = defineSource({
  types: ["jaeger", "tempo"],
  schema,
  async probe(source, context) {
    await openTraceStore(source).find({ fromMs: Date.now() - MINUTE_MS, toMs: Date.now() }, context);
    return "answers searches";
  },
  tools({ sources, runOn, suffix }, clock) {
    const stores = sources.map(openTraceStore);
    const tools = [
      traceCompareTool(stores, clock),
      traceSearchTool(stores, clock),
      traceGetTool(stores),
      traceDependenciesTool(stores, clock),
    ];
    return tools.map((tool) => ({ ...tool, name: tool.name + suffix, runOn }));
  },
});
