import { z } from "zod";
import { type Runtime, transact } from "../../../core/runtime/runtime.ts";
import { ENTRY_KINDS } from "../../../core/search/tables.ts";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import { clip } from "../../../core/util/text.ts";
import type { Hit } from "../../search/query.ts";
import type { KnowledgeConfig } from "../knowledge/config.ts";
import { listBases } from "../knowledge/documents.ts";
import { citationOf, find, LONGEST_QUERY } from "./find.ts";
import { sourceOfMessage } from "./messages.ts";
import { seenByAgent } from "./visibility.ts";

const HITS_SHOWN = 8;
const LONGEST_WHOLE = 1200;

export const recallTool = (runtime: Runtime, config: KnowledgeConfig): Tool =>
  defineTool({
    name: "recall",
    description:
      "Searches past messages, incidents and runbooks. Every keyword must match. Cite a runbook by file and heading.",
    effect: "read",
    parameters: z.object({ query: z.string().min(1).max(LONGEST_QUERY), kind: z.enum(ENTRY_KINDS).optional() }),
    async run({ query, kind }, context) {
      const tags = await transact(runtime, (tx) => seenByAgent(tx, context));
      const question = context.origin?.ref && sourceOfMessage(context.origin);
      const found = await find(runtime.db, { query, kind, tags, limit: HITS_SHOWN + 1 });
      const hits = found.filter(({ source }) => source !== question).slice(0, HITS_SHOWN);

      const bases = !kind || kind === "document" ? await listBases(runtime.db, config.knowledge_bases) : [];
      const unread = bases.flatMap(({ id, documents }) => (documents === 0 ? id : []));
      const partial = unread.length > 0 ? `nothing is indexed from the knowledge base ${unread.join(", ")}` : undefined;
      const searched = `recall ${JSON.stringify(query)}`;
      if (hits.length === 0) return { status: "empty", searched: partial ? `${searched}, but ${partial}` : searched };
      return { status: "ok", evidence: { text: hits.map(show).join("\n\n"), query: searched, partial } };
    },
  });

function show(hit: Hit): string {
  const when = hit.kind === "document" ? "" : `, ${hit.at.toISOString()}`;
  return `[${hit.kind}${when}] ${clip(citationOf(hit), 300)}\n${hit.text.length <= LONGEST_WHOLE ? hit.text.trim() : hit.snippet}`;
}
