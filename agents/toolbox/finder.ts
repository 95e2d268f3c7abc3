import { z } from "zod";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { grouped } from "../../core/util/collections.ts";
import { matchesGlob } from "../../core/util/glob.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { termsOf, withWordsApart } from "../search/tokens.ts";

const MOST_FOUND = 5;
const MOST_NAMED = 10;
const MOST_ALSO_LISTED = 100;
const LONGEST_INDEX = 1200;
const LONGEST_SUMMARY = 160;
/** Enough for `silences` to find `silence`, and `latencies` to find `latency`. */
const STEM_LENGTH = 5;
/** Products whose tools go by a shorter name. */
const FAMILY_OF: [word: RegExp, family: string][] = [
  [/^kube/, "k8s_"],
  [/^(postgres|mysql|mariadb|database|sql)/, "db_"],
  [/^(jaeger|tempo)$/, "trace_"],
  [/^(loki|elasticsearch|opensearch)$/, "log_"],
];

/** Best first. Names and globs in the query give those tools alone. Otherwise its rarer words count for more. */
export function searchTools(tools: Tool[], query: string): { found: Tool[]; more: Tool[] } {
  const split = (all: Tool[], most: number) => ({ found: all.slice(0, most), more: all.slice(most) });
  const words = query.match(/[\w*-]+/g) ?? [];
  const named = (word: string) => tools.filter(({ name }) => matchesGlob(word, name));
  if (words.length > 0 && words.every((word) => named(word).length > 0)) {
    return split([...new Set(words.flatMap(named))], MOST_NAMED);
  }
  const scores = new Map<Tool, number>();
  const add = (hits: Tool[], weight: number) => {
    for (const tool of hits) scores.set(tool, (scores.get(tool) ?? 0) + weight / Math.sqrt(hits.length));
  };
  for (const word of words) add(named(word), 10);
  for (const { shown } of termsOf(withWordsApart(query.replace(/[_-]/g, " ")))) {
    const stem = shown.replace(/(?<=...)s$|(?<=....)ing$/, "").slice(0, STEM_LENGTH);
    const holding = (part: "name" | "description") => tools.filter((tool) => tool[part].toLowerCase().includes(stem));
    for (const [word, family] of FAMILY_OF) if (word.test(shown)) add(named(`${family}*`), 3);
    add(holding("name"), 2);
    add(holding("description"), 1);
  }
  const ranked = [...scores].sort(([, a], [, b]) => b - a).map(([tool]) => tool);
  return split(ranked.slice(0, 3 * MOST_FOUND), MOST_FOUND);
}

/** Names by family, as `k8s_*: pods logs`. Where that is too long, the largest families are only counted. */
export function indexOf(tools: Tool[]): string {
  const familyOf = ({ name }: Tool) => /^.+?__|^[^_]+_/.exec(name)?.[0] ?? name;
  const entries = [...grouped(tools, familyOf)].map(([family, members]) => {
    const names = members.map(({ name }) => name);
    const endings = names.map((name) => name.slice(family.length)).join(" ");
    const listed = names.length > 1 ? `${family}*: ${endings}` : names.join();
    return { text: listed, counted: names.length > 1 ? `${family}*: ${names.length} tools` : listed };
  });
  const index = () => entries.map(({ text }) => text).join("; ");
  for (const entry of entries.toSorted((a, b) => b.text.length - a.text.length)) {
    if (index().length > LONGEST_INDEX) entry.text = entry.counted;
  }
  return clip(index(), LONGEST_INDEX);
}

export const finderArguments = z.object({ query: z.string().max(1000).describe("Tool names, a glob, or keywords") });

/** It only says what it found. The offer reads its calls from the history, so a resumed run has the same tools. */
export const toolFinder = (name: string, tools: Tool[], index: string, fitting: (found: Tool[]) => Set<Tool>): Tool =>
  defineTool({
    name,
    description: `Load more tools, to call in your next step. Use it before you say that something cannot be checked or done. It has: ${index}`,
    effect: "read",
    guidance: true,
    parameters: finderArguments,
    async run({ query }) {
      const { found, more: beyond } = searchTools(tools, query);
      if (found.length === 0)
        return { status: "empty", searched: `tools for "${query}". Try other words, in English.` };
      const offered = fitting(found);
      const loaded = found.filter((tool) => offered.has(tool));
      const more = [...found.filter((tool) => !offered.has(tool)), ...beyond];
      const others = more.slice(0, MOST_ALSO_LISTED).map((tool) => tool.name);
      const uncounted = more.length > others.length ? `, and ${more.length - others.length} more` : "";
      const lines = [
        "Loaded:",
        ...loaded.map((tool) => `- ${tool.name}: ${clip(oneLine(tool.description), LONGEST_SUMMARY)}`),
        ...(others.length > 0 ? [`Not loaded, ask by name: ${others.join(", ")}${uncounted}`] : []),
      ];
      return { status: "ok", evidence: { text: lines.join("\n"), query } };
    },
  });
