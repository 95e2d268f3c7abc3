import { createRedactor } from "../../core/redact/redact.ts";
import { describeOutcome } from "../../core/tools/tool.ts";
import { sourceSchema, sourceTools } from "../../ops/sources/registry.ts";

/** The tools of some `[sources.*]` tables, called as the guard would call them. */
export function toolsOf(tables, now = () => new Date()) {
  const sources = Object.fromEntries(Object.entries(tables).map(([id, table]) => [id, sourceSchema.parse(table)]));
  const tools = sourceTools(sources, { now });
  async function call(name, args = {}) {
    const tool = tools.find((one) => one.name === name);
    if (!tool) throw new Error(`${name} is not offered`);
    const outcome = await tool.run(tool.parameters.parse(args), {
      sessionId: "s",
      actor: { id: "tester", name: "Tester", role: "operator" },
      signal: new AbortController().signal,
      redact: createRedactor([]).redact,
    });
    const reading = outcome.status === "ok" ? outcome.evidence.reading : undefined;
    return { ...outcome, said: describeOutcome(outcome), signs: reading?.signs ?? [], examined: reading?.examined };
  }
  return { call, writes: tools.filter(({ effect }) => effect === "write").map(({ name }) => name) };
}
