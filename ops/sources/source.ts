import type { z } from "zod";
import type { Tool } from "../../core/tools/tool.ts";
import type { Clock } from "../../core/util/clock.ts";
import type { Named } from "../clients/settings.ts";

/** Sources of one family that one worker can reach, and so one tool can serve. */
export interface SourceGroup<Settings> {
  sources: [Named<Settings>, ...Named<Settings>[]];
  runOn?: string;
  /** Ends the tool's name where there are several groups. */
  suffix: string;
}

/** Types of source that share their tools, as all log stores do. `tools` is handed every source and picks its own. */
export function defineSource<Schema extends z.ZodType<{ type: string; run_on?: string }>>(
  types: z.output<Schema>["type"][],
  schema: Schema,
  toolsFor: (group: SourceGroup<z.output<Schema>>, clock: Clock, inAllGroups: Named<z.output<Schema>>[]) => Tool[],
) {
  const isOwn = (source: Named<{ type: string }>): source is Named<z.output<Schema>> => types.includes(source.type);
  const tools = (sources: Named<{ type: string }>[], clock: Clock): Tool[] => {
    const own = sources.filter(isOwn);
    return groupByWorker<z.output<Schema>>(own).flatMap((group) => toolsFor(group, clock, own));
  };
  return { schema, tools };
}

function groupByWorker<Settings extends { run_on?: string }>(sources: Named<Settings>[]): SourceGroup<Settings>[] {
  const labelsDiffer = new Set(sources.map((source) => source.run_on)).size > 1;
  const groups: SourceGroup<Settings>[] = [];
  for (const source of sources) {
    const runOn = source.run_on;
    const group = groups.find((other) => other.runOn === runOn);
    if (group) group.sources.push(source);
    else groups.push({ sources: [source], runOn, suffix: labelsDiffer && runOn ? `_${runOn}` : "" });
  }
  return groups;
}
