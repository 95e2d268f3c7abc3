import { z } from "zod";
import { text } from "../../../core/config/fields.ts";
import { defineTool, type Tool, type ToolOutcome } from "../../../core/tools/tool.ts";
import type { Clock } from "../../../core/util/clock.ts";
import { grouped } from "../../../core/util/collections.ts";
import { clip } from "../../../core/util/text.ts";
import { counted } from "../../analysis/amounts.ts";
import { patternsAmong } from "../../analysis/logs/patterns.ts";
import { sum } from "../../analysis/stats.ts";
import { isoTime, nothingSeen, periodSince, scopeArguments, seen, survey, timeArgument } from "../toolkit/survey.ts";
import { type LogEntry, type LogStore, newestFirst, storesOf } from "./store.ts";

const LINES_SHOWN = 20;
const PATTERNS_SHOWN = 20;
export const LINES_MINED = 5000;

const filterArguments = scopeArguments.extend({
  until: timeArgument.optional().describe("Default: now"),
  text: text
    .max(500)
    .optional()
    .describe("Words that a line must contain, taken literally. Masked secrets are not searched"),
  level: z.enum(["error", "warn"]).optional().describe("Only this level and graver ones"),
});

interface Listing {
  name: string;
  description: string;
  limit: number;
  /** `entries` are the newest `limit` of each store. */
  show(entries: LogEntry[]): Promise<{ used: number; lines: string[] }>;
  leftOut(used: number): string;
}

export const searchTools = (stores: LogStore[], clock: Clock): Tool[] =>
  [search, patterns].map((listing) => listingTool(listing, stores, clock));

const search: Listing = {
  name: "log_search",
  description: "Count the log lines that match, and show the newest with their stack traces.",
  limit: LINES_SHOWN,
  async show(entries) {
    const lines = entries
      .slice(0, LINES_SHOWN)
      .map((entry) => `${isoTime(entry.timeMs)} [${entry.service}] ${clip(entry.text, 800)}`);
    return { used: lines.length, lines };
  },
  leftOut: (used) => `Only the newest ${used} are shown. Narrow by service, text, level or time, or use log_patterns.`,
};

const patterns: Listing = {
  name: "log_patterns",
  description: "Group log lines by the message that printed them, the most frequent first.",
  limit: LINES_MINED,
  async show(entries) {
    const found = [];
    for (const [service, own] of grouped(entries, (entry) => entry.service)) {
      const patterns = await patternsAmong(own.map(({ message }) => message));
      found.push(...patterns.map((pattern) => ({ service, ...pattern })));
    }
    const lines = found
      .sort((a, b) => b.count - a.count)
      .slice(0, PATTERNS_SHOWN)
      .map(({ count, service, template }) => `${count}× [${service}] ${clip(template, 240)}`);
    if (found.length > lines.length) lines.push(`…and ${counted(found.length - lines.length, "rarer pattern")}.`);
    return { used: entries.length, lines };
  },
  leftOut: (used) => `The patterns' counts are from a sample, the newest ${used} lines. Narrow by service or level.`,
};

function listingTool({ name, description, limit, show, leftOut }: Listing, stores: LogStore[], clock: Clock): Tool {
  return defineTool({
    name,
    description,
    effect: "read",
    parameters: filterArguments,
    async run({ since, until, ...filter }, { signal, redact }): Promise<ToolOutcome> {
      if (since && until && Date.parse(until) <= Date.parse(since))
        return { status: "failed", reason: "`until` must be later than `since`.", fault: "arguments" };
      const period = periodSince(since, until ? { now: () => new Date(until) } : clock);
      const asked = await survey(storesOf(stores, filter.service), { signal, redact }, (store, within) =>
        store.read({ ...period, ...filter, limit }, within),
      );
      const entries = asked.answers.flatMap((page) => page.entries).sort(newestFirst);
      const exact = asked.answers.every((page) => page.total !== undefined);
      if (entries.length === 0) {
        if (!exact)
          asked.gaps.push("None of the newest lines match, and there are too many to read. Ask for less time.");
        const unjudged = sum(asked.answers.map((page) => page.withoutLevels ?? 0));
        const what = `log lines${unjudged > 0 ? ` that state this level (${unjudged} are in logs with no levels; search those by text)` : ""}`;
        return nothingSeen(asked, what, period);
      }
      const total = sum(asked.answers.map((page) => page.total ?? page.atLeast ?? page.entries.length));
      const { used, lines } = await show(entries);
      const verdict = `${exact && asked.gaps.length === 0 ? "" : "At least "}${counted(total, "log line")} matched.`;
      return seen(asked, [verdict, ...lines], { period, caveats: [(!exact || used < total) && leftOut(used)] });
    },
  });
}
