import { examine, type Finding, type ProbeResult } from "../../../core/features/finding.ts";
import type { KnowledgeBase, KnowledgeConfig } from "./config.ts";
import { readFolder } from "./folder.ts";
import { readSqlite } from "./sqlite.ts";

const MOST_FILES_NAMED = 5;

export function examineKnowledge({ knowledge_bases }: KnowledgeConfig): Promise<Finding[]> {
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
