import { createRedactor } from "../../core/redact/redact.ts";
import { sourceSchema, sourceTools } from "../../ops/sources/registry.ts";

/** Calls the tools of these `[sources.*]` tables directly, at a fixed time. */
export function toolsOver(tables, nowMs: number) {
  const sources = Object.fromEntries(Object.entries(tables).map(([id, table]) => [id, sourceSchema.parse(table)]));
  const tools = sourceTools(sources, { now: () => new Date(nowMs) });
  const { redact } = createRedactor([]);
  return (name: string, args = {}) => {
    const tool = tools.find((candidate) => candidate.name === name);
    return tool.run(tool.parameters.parse(args), { signal: new AbortController().signal, redact });
  };
}
