import { and, asc, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { listBases, readDocument } from "../../../agents/memory/knowledge/documents.ts";
import { knowledgeFiles } from "../../../agents/memory/knowledge/tables.ts";
import {
  addNote,
  editNote,
  listNotes,
  type Refused,
  removeNote,
  SCOPES,
  scopeOf,
} from "../../../agents/memory/notes/notes.ts";
import type { Note } from "../../../agents/memory/notes/tables.ts";
import { citationOf, find, LONGEST_QUERY } from "../../../agents/memory/recall/find.ts";
import { INDEX_JOB } from "../../../agents/memory/recall/indexer.ts";
import { seenFrom } from "../../../agents/memory/recall/visibility.ts";
import { listOf, page, pageSize } from "../../../core/http/routes.ts";
import { type Tx, transact } from "../../../core/runtime/runtime.ts";
import type { Hit } from "../../../core/search/query.ts";
import { ENTRY_KINDS } from "../../../core/search/tables.ts";
import { apiChatOf } from "../../../core/sessions/of-chats.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { cleanText } from "../../../core/util/text.ts";
import type { Routes } from "../api.ts";

const config = { role: "viewer" } as const;
const tags = ["Recall"];
const typed = z.string().overwrite(cleanText);

const hitSchema = z.object({
  kind: z.enum(ENTRY_KINDS),
  snippet: z.string().describe("Plain text around the match"),
  citation: z.string().describe("The author, the incident, or the file and heading"),
  title: z.string().describe("A message's author, an incident's title, or a passage's headings"),
  at: z.date(),
  score: z.number(),
  sessionId: z.uuid().nullable(),
  incident: z.int().nullable(),
  base: z.string().nullable(),
  file: z.string().nullable(),
  link: z.string().describe("The route that gives its session, incident or file"),
});

const noteSchema = z.object({
  id: z.int(),
  scope: z.enum(SCOPES),
  text: z.string(),
  createdBy: z.string(),
  createdAt: z.date(),
  editedBy: z.string().nullable(),
  editedAt: z.date().nullable(),
});

function linkOf({ kind, sessionId, incident, base, file }: Hit): string {
  if (kind === "document") return `/api/knowledge-bases/${base}/document?file=${encodeURIComponent(file ?? "")}`;
  return kind === "incident" ? `/api/incidents/${incident}` : `/api/sessions/${sessionId}/mirror`;
}

const searchRoutes: Routes = async (server, { runtime: { db, directory, background } }) => {
  const querystring = z.object({
    q: typed.trim().min(1, "must hold the words to look for").max(LONGEST_QUERY),
    kind: z.enum(ENTRY_KINDS).optional(),
    limit: z.coerce.number().int().min(1).max(100).default(20),
    cursor: z.coerce.number().int().min(0).max(1000).default(0),
  });
  const summary = "Search past messages, incidents and documents, best first";
  server.get(
    "/api/search",
    { config, schema: { summary, tags, querystring, response: { 200: listOf(hitSchema) } } },
    async ({ query: { q, kind, limit, cursor }, actor }) => {
      await background.runNow(INDEX_JOB);
      const end = cursor + limit;
      const hits = await find(db, {
        query: q,
        kind,
        tags: seenFrom(directory, apiChatOf(actor), actor),
        limit: end + 1,
      });
      const items = hits.slice(cursor, end).map((hit) => ({ ...hit, citation: citationOf(hit), link: linkOf(hit) }));
      return { items, next: hits.length > end ? String(end) : null };
    },
  );
};

const knowledgeRoutes: Routes = async (server, { runtime: { db }, config: { knowledge_bases } }) => {
  const base = z.object({ id: z.string(), documents: z.int(), changedAt: z.date().nullable() });
  const params = z.object({
    id: z.string().refine((id) => Object.hasOwn(knowledge_bases, id), "must be an id from GET /api/knowledge-bases"),
  });

  server.get(
    "/api/knowledge-bases",
    { config, schema: { summary: "List the knowledge bases", tags, response: { 200: listOf(base) } } },
    async () => ({ items: await listBases(db, knowledge_bases), next: null }),
  );

  server.get(
    "/api/knowledge-bases/:id/files",
    {
      config,
      schema: {
        ...{ summary: "List a knowledge base's indexed files", tags, params },
        querystring: z.object({ limit: pageSize, cursor: typed.default("") }),
        response: { 200: listOf(z.object({ file: z.string(), indexedAt: z.date() })) },
      },
    },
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
    {
      config,
      schema: {
        ...{ summary: "Read a document as it was indexed", tags, params, querystring: z.object({ file: typed }) },
        response: { 200: z.object({ sections: z.array(z.object({ heading: z.string(), text: z.string() })) }) },
      },
    },
    async ({ params, query }) => {
      const sections = await readDocument(db, params.id, query.file);
      if (sections.length > 0) return { sections };
      const remedy = `GET /api/knowledge-bases/${params.id}/files lists them.`;
      throw new Refusal(404, "no_such_document", `No text is indexed from such a file. ${remedy}`);
    },
  );
};

const memoryRoutes: Routes = async (server, { runtime }) => {
  const params = z.object({ id: z.coerce.number().pipe(z.int32().min(1)) });
  const body = z.object({ text: z.string() });
  const show = (note: Note) => ({ ...note, scope: scopeOf(note) });
  async function change(work: (tx: Tx) => Promise<Note | Refused>) {
    const outcome = await transact(runtime, work);
    if ("refusal" in outcome) throw new Refusal(outcome.status, outcome.code, outcome.refusal(inLanguage("en")));
    return show(outcome);
  }

  server.get(
    "/api/memory",
    { config, schema: { summary: "List the team's notes and your own", tags, response: { 200: listOf(noteSchema) } } },
    async ({ actor }) => ({ items: (await listNotes(runtime.db, actor)).map(show), next: null }),
  );

  server.post(
    "/api/memory",
    {
      config,
      schema: {
        ...{ summary: "Save a note; the team's need an operator", tags, response: { 201: noteSchema } },
        body: body.extend({ scope: z.enum(SCOPES).default("team") }),
      },
    },
    async ({ actor, body }, reply) =>
      reply.status(201).send(await change((tx) => addNote(tx, actor, body.scope, body.text))),
  );

  server.patch(
    "/api/memory/:id",
    { config, schema: { summary: "Rewrite a note", tags, params, body, response: { 200: noteSchema } } },
    ({ actor, params, body }) => change((tx) => editNote(tx, actor, params.id, body.text)),
  );

  server.delete(
    "/api/memory/:id",
    { config, schema: { summary: "Remove a note", tags, params } },
    async ({ actor, params }, reply) => {
      await change((tx) => removeNote(tx, actor, params.id));
      return reply.status(204).send();
    },
  );
};

export const recallRoutes: Routes = async (server, services) => {
  for (const routes of [searchRoutes, knowledgeRoutes, memoryRoutes]) await routes(server, services);
};
