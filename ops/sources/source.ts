import type { z } from "zod";
import type { ProbeResult } from "../../core/features/finding.ts";
import type { Tool } from "../../core/tools/tool.ts";
import type { Clock } from "../../core/util/clock.ts";
import { grouped } from "../../core/util/collections.ts";
import type { Named, ReadContext } from "../clients/settings.ts";

type Common = { type: string; run_on?: string };

/** Sources of one family that one worker can reach, and so one tool can serve. */
export interface SourceGroup<Settings> {
  sources: [Named<Settings>, ...Named<Settings>[]];
  runOn?: string;
  /** Ends the tool's name where there are several groups. */
  suffix: string;
}

/** Types of source that share their tools, as all log stores do. */
interface SourceDefinition<Schema extends z.ZodType<Common>> {
  types: z.output<Schema>["type"][];
  schema: Schema;
  /** For `dutyroom doctor`: one small read, through the client that the tools use. Says what it found, or throws. */
  probe(source: Named<z.output<Schema>>, context: ReadContext): Promise<string | ProbeResult>;
  tools(group: SourceGroup<z.output<Schema>>, clock: Clock, inAllGroups: Named<z.output<Schema>>[]): Tool[];
}

/** What it returns is handed every source, and picks its own. */
export function defineSource<Schema extends z.ZodType<Common>>({
  types,
  schema,
  probe,
  tools,
}: SourceDefinition<Schema>) {
  const isOwn = (source: Named<Common>): source is Named<z.output<Schema>> => types.includes(source.type);
  return {
    types,
    schema,
    probe: async (source: Named<Common>, context: ReadContext) => (isOwn(source) ? probe(source, context) : undefined),
    tools(sources: Named<Common>[], clock: Clock): Tool[] {
      const own = sources.filter(isOwn);
      return groupByWorker<z.output<Schema>>(own).flatMap((group) => tools(group, clock, own));
    },
  };
}

export const probeFailed = (...lines: (string | undefined)[]): ProbeResult => ({
  result: "failed",
  detail: lines.join("\n").trim(),
});

export function groupByWorker<Settings extends { run_on?: string }>(
  sources: Named<Settings>[],
): SourceGroup<Settings>[] {
  const labelsDiffer = new Set(sources.map((source) => source.run_on)).size > 1;
  return [...grouped(sources, (source) => source.run_on)].map(([runOn, sources]) => ({
    sources,
    runOn,
    suffix: labelsDiffer && runOn ? `_${runOn}` : "",
  }));
}
