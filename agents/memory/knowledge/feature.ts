import { z } from "zod";
import type { Db } from "../../../core/db/store.ts";
import { type Contribution, defineFeature } from "../../../core/features/feature.ts";
import { examine, type Finding, type ProbeResult } from "../../../core/features/finding.ts";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import { cleanText } from "../../../core/util/text.ts";
import { type KnowledgeBase, type KnowledgeConfig, knowledgeSections } from "./config.ts";
import { readDocument } from "./documents.ts";
import { readFolder } from "./folder.ts";
import { knowledgeRoutes } from "./routes.ts";
import { readSqlite } from "./sqlite.ts";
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

const MOST_FILES_NAMED = 5;

function examineKnowledge({ knowledge_bases }: KnowledgeConfig): Promise<Finding[]> {
  const findings = Object.entries(knowledge_bases).map(([id, base]) =>
    examine(`knowledge base ${id}`, () => readAll(base), `Check the keys under [knowledge_bases.${id}].`),
  );
  return Promise.all(findings);
}

async function readAll(base: KnowledgeBase): Promise<ProbeResult> {
  const { path, table } = base;
  const skipped: string[] = [];
  const skip = (file: string, why: string) => void skipped.push(`${file} is left out. ${why}`);
  const snapshot = await (table ? readSqlite(base, table) : readFolder(path, skip));
  let documents = 0;
  for await (const _document of snapshot.documents()) documents++;
  const found =
    documents > 0
      ? `documents: ${documents}${skipped.length > 0 ? `, left out: ${skipped.length}` : ""}`
      : `${path} has no documents. Add ${table ? `rows to ${table}` : "Markdown, text or HTML files"}, or correct path.`;
  return { result: documents > 0 ? "ok" : "failed", detail: [found, ...skipped.slice(0, MOST_FILES_NAMED)].join("\n") };
}
