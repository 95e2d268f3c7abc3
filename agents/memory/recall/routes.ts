import { z } from "zod";
import { listOf, plainText, routesAbout, type Server } from "../../../core/http/routes.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { ENTRY_KINDS } from "../../../core/search/tables.ts";
import { apiChatOf } from "../../../core/sessions/of-chats.ts";
import type { Hit } from "../../search/query.ts";
import { citationOf, find, LONGEST_QUERY } from "./find.ts";
import { INDEX_JOB } from "./indexer.ts";
import { seenFrom } from "./visibility.ts";

const { forViewers } = routesAbout("Recall");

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

function linkOf({ kind, sessionId, incident, base, file }: Hit): string {
  if (kind === "document") return `/api/knowledge-bases/${base}/document?file=${encodeURIComponent(file ?? "")}`;
  return kind === "incident" ? `/api/incidents/${incident}` : `/api/sessions/${sessionId}/mirror`;
}

export function searchRoutes(server: Server, { db, directory, background }: Runtime): void {
  const querystring = z.object({
    q: plainText.trim().min(1, "must hold the words to look for").max(LONGEST_QUERY),
    kind: z.enum(ENTRY_KINDS).optional(),
    limit: z.coerce.number().int().min(1).max(100).default(20),
    cursor: z.coerce.number().int().min(0).max(1000).default(0),
  });
  const summary = "Search past messages, incidents and documents, best first";
  server.get(
    "/api/search",
    forViewers(summary, { querystring, response: { 200: listOf(hitSchema) } }),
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
}
