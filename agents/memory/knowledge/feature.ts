import { z } from "zod";
import type { Db } from "../../../core/db/store.ts";
import { type Contribution, defineFeature } from "../../../core/features/feature.ts";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import { cleanText } from "../../../core/util/text.ts";
import { type KnowledgeConfig, knowledgeSections } from "./config.ts";
import { readDocument } from "./documents.ts";
import { examineKnowledge } from "./probe.ts";
import { knowledgeRoutes } from "./routes.ts";
import { knowledgeFiles } from "./tables.ts";
import { watchKnowledge } from "./watch.ts";

export const knowledgeFeature = defineFeature({
  config: knowledgeSections,
  probe: { subject: "knowledge", run: examineKnowledge },
  retention: { kept: { presentState: [knowledgeFiles] } },
  open: (runtime, { knowledge_bases }: KnowledgeConfig): Contribution => ({
    routes: (server) => knowledgeRoutes(server, runtime.db, { knowledge_bases }),
    tools: knowledgeTools(runtime.db, Object.keys(knowledge_bases)),
    jobs: watchKnowledge(runtime, knowledge_bases),
  }),
});

function knowledgeTools(db: Db, bases: string[]): Tool[] {
  if (bases.length === 0) return [];
  return [
    defineTool({
      name: "knowledge_read",
      description: `Reads a whole document that recall found in the team's knowledge bases: ${bases.join(", ")}.`,
      effect: "read",
      parameters: z.object({ file: z.string().overwrite(cleanText).describe("BASE/FILE, as recall cites it") }),
      async run({ file }) {
        const [base = "", ...rest] = file.split("/");
        const sections = await readDocument(db, base, rest.join("/"));
        if (sections.length === 0) return { status: "empty", searched: `a document named ${file}` };
        const text = sections.map(({ heading, text }) => `[${heading || file}]\n${text}`).join("\n\n");
        return { status: "ok", evidence: { text, query: file } };
      },
    }),
  ];
}
