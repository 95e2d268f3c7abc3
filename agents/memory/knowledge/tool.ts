import { z } from "zod";
import { defineTool, type Tool } from "../../../core/tools/tool.ts";
import { cleanText } from "../../../core/util/text.ts";
import type { Parts } from "../../agents.ts";
import { readDocument } from "./documents.ts";

export function knowledgeTools({ runtime, config }: Parts): Tool[] {
  const bases = Object.keys(config.knowledge_bases);
  if (bases.length === 0) return [];
  return [
    defineTool({
      name: "knowledge_read",
      description: `Reads a whole document that recall found in the team's knowledge bases: ${bases.join(", ")}.`,
      effect: "read",
      parameters: z.object({ file: z.string().overwrite(cleanText).describe("BASE/FILE, as recall cites it") }),
      async run({ file }) {
        const [base = "", ...rest] = file.split("/");
        const sections = await readDocument(runtime.db, base, rest.join("/"));
        if (sections.length === 0) return { status: "empty", searched: `a document named ${file}` };
        const text = sections.map(({ heading, text }) => `[${heading || file}]\n${text}`).join("\n\n");
        return { status: "ok", evidence: { text, query: file } };
      },
    }),
  ];
}
