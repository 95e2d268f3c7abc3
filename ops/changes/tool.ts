import { z } from "zod";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { HOUR_MS, later } from "../../core/util/clock.ts";
import { listChanges } from "./changes.ts";

const MOST_SHOWN = 50;

export function recentChangesTool({ db, clock }: Runtime): Tool {
  return defineTool({
    name: "recent_changes",
    description: "Lists the deploys, config changes and flag changes that were reported, newest first.",
    effect: "read",
    parameters: z.object({
      hours: z.number().positive().max(2160).default(24).describe("How far to look back"),
      until: z.iso.datetime({ offset: true }).optional().describe("RFC 3339; default: now"),
      services: z
        .array(z.string())
        .optional()
        .describe("Default: all. A repository's name can differ from its service's"),
    }),
    async run({ hours, until, services }) {
      const to = until ? new Date(until) : clock.now();
      const from = later(to, -hours * HOUR_MS);
      const range = { from: from.toISOString(), to: to.toISOString() };
      const query = `changes to ${services?.join(", ") || "any service"}`;
      const found = await listChanges(db, { from, to, services, limit: MOST_SHOWN + 1 });
      if (found.length === 0) return { status: "empty", searched: `${query} from ${range.from} to ${range.to}` };
      const lines = found
        .slice(0, MOST_SHOWN)
        .map(
          ({ id: _id, at, ...facts }) => `${at.toISOString()} ${JSON.stringify(facts, (_, fact) => fact ?? undefined)}`,
        );
      const partial =
        found.length > MOST_SHOWN ? `Only the newest ${MOST_SHOWN}; narrow the time or services.` : undefined;
      return { status: "ok", evidence: { text: lines.join("\n"), query, range, partial } };
    },
  });
}
