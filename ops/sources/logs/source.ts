import { z } from "zod";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import type { Named } from "../../clients/settings.ts";
import { defineSource, probeFailed } from "../source.ts";
import { logCompareTool } from "./compare.ts";
import { elasticsearchSchema, elasticsearchStore } from "./elasticsearch/store.ts";
import { probeFiles } from "./files/find.ts";
import { logFileStore, logFilesSchema } from "./files/store.ts";
import { lokiSchema, lokiStore } from "./loki/store.ts";
import { newPatternsTool } from "./new-patterns.ts";
import { searchTools } from "./search.ts";
import type { LogStore } from "./store.ts";

const schema = z.discriminatedUnion("type", [lokiSchema, elasticsearchSchema, logFilesSchema]);

function openLogStore(source: Named<z.output<typeof schema>>): LogStore {
  if (source.type === "log_files") return logFileStore(source);
  return source.type === "loki" ? lokiStore(source) : elasticsearchStore(source);
}

export const logSource = defineSource({
  types: ["loki", "elasticsearch", "opensearch", "log_files"],
  schema,
  async probe(source, context) {
    if (source.type === "log_files") return probeFiles(source);
    const lastMinute = { fromMs: Date.now() - MINUTE_MS, toMs: Date.now(), limit: 1 };
    const { gaps } = await openLogStore(source).read(lastMinute, context);
    return gaps.length > 0 ? probeFailed(...gaps) : "answers searches";
  },
  tools({ sources, runOn, suffix }, clock) {
    const stores = sources.map(openLogStore);
    const tools = [...searchTools(stores, clock), newPatternsTool(stores, clock), logCompareTool(stores, clock)];
    return tools.map((tool) => ({ ...tool, name: tool.name + suffix, runOn }));
  },
});
