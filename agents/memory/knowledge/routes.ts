import { and, asc, eq, gt } from "drizzle-orm";
import { z } from "zod";
import type { Db } from "../../../core/db/store.ts";
import { listOf, page, pageSize, plainText, routesAbout, type Server } from "../../../core/http/routes.ts";
import { Refusal } from "../../../core/util/errors.ts";
import type { KnowledgeConfig } from "./config.ts";
import { listBases, readDocument } from "./documents.ts";
import { knowledgeFiles } from "./tables.ts";

const { forViewers } = routesAbout("Recall");

export function knowledgeRoutes(server: Server, db: Db, { knowledge_bases }: KnowledgeConfig): void {
  const base = z.object({ id: z.string(), documents: z.int(), changedAt: z.date().nullable() });
  const params = z.object({
    id: z.string().refine((id) => Object.hasOwn(knowledge_bases, id), "must be an id from GET /api/knowledge-bases"),
  });

  server.get(
    "/api/knowledge-bases",
    forViewers("List the knowledge bases", { response: { 200: listOf(base) } }),
    async () => ({ items: await listBases(db, knowledge_bases), next: null }),
  );

  server.get(
    "/api/knowledge-bases/:id/files",
    forViewers("List a knowledge base's indexed files", {
      params,
      querystring: z.object({ limit: pageSize, cursor: plainText.default("") }),
      response: { 200: listOf(z.object({ file: z.string(), indexedAt: z.date() })) },
    }),
    async ({ params, query: { limit, cursor } }) => {
      const rows = await db
        .select()
        .from(knowledgeFiles)
        .where(and(eq(knowledgeFiles.base, params.id), gt(knowledgeFiles.file, cursor)))
        .orderBy(asc(knowledgeFiles.file))
        .limit(limit);
      return page(rows, limit, ({ file }) => file);
    },
  );

  server.get(
    "/api/knowledge-bases/:id/document",
    forViewers("Read a document as it was indexed", {
      params,
      querystring: z.object({ file: plainText }),
      response: { 200: z.object({ sections: z.array(z.object({ heading: z.string(), text: z.string() })) }) },
    }),
    async ({ params, query }) => {
      const sections = await readDocument(db, params.id, query.file);
      if (sections.length > 0) return { sections };
      const remedy = `GET /api/knowledge-bases/${params.id}/files lists them.`;
      throw new Refusal(404, "no_such_document", `No text is indexed from such a file. ${remedy}`);
    },
  );
}
