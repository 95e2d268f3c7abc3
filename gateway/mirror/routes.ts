import { Readable } from "node:stream";
import { and, inArray, sql } from "drizzle-orm";
import { z } from "zod";
import { isImage, readFile } from "../../core/files/files.ts";
import { answerIn, byUuid, routesAbout, type Server } from "../../core/http/routes.ts";
import { events } from "../../core/mirror/tables.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { familyOf, sessionSeenBy } from "../../core/sessions/visibility.ts";
import { Refusal } from "../../core/util/errors.ts";
import { type MirrorRange, readMirror, toNdjson } from "./read.ts";

const { forViewers, forAdmins } = routesAbout("Sessions");
const NDJSON = "application/x-ndjson";
const seq = z.coerce.number().int().min(0).default(0);
const download = { querystring: z.object({ after: seq }), response: answerIn(NDJSON) };

const fileCalled = (name: string) => ({
  "content-type": NDJSON,
  "content-disposition": `attachment; filename="${name}.ndjson"`,
});

export function mirrorRoutes(server: Server, { db }: Runtime): void {
  async function* ndjson(range: MirrorRange) {
    for await (const lines of readMirror(db, range)) yield toNdjson(lines);
  }

  server.get("/api/mirror", forAdmins("Download the whole mirror", download), async ({ query }, reply) =>
    reply.headers(fileCalled("mirror")).send(Readable.from(ndjson(query))),
  );

  server.get(
    "/api/sessions/:id/mirror",
    forViewers("Download a session's mirror", { params: byUuid, ...download }),
    async ({ params, query, actor }, reply) => {
      const { id: sessionId } = await sessionSeenBy(db, actor, params.id);
      // With the sessions that work for it, so an incident's replay includes its investigation.
      const sessionIds = await familyOf(db, sessionId);
      return reply.headers(fileCalled(`session-${sessionId}`)).send(Readable.from(ndjson({ ...query, sessionIds })));
    },
  );

  server.get(
    "/api/sessions/:id/images/:fileId",
    forViewers("A chart that was posted in a session", {
      params: byUuid.extend({ fileId: z.uuid() }),
      response: answerIn("image/png"),
    }),
    async ({ params, actor }, reply) => {
      const { id } = await sessionSeenBy(db, actor, params.id);
      const isPosted = and(
        inArray(events.sessionId, await familyOf(db, id)),
        sql`${events.event}->'image'->>'fileId' = ${params.fileId}`,
      );
      const file = (await db.$count(events, isPosted)) > 0 ? await readFile(db, params.fileId) : undefined;
      if (!file?.mediaType || !isImage(file))
        throw new Refusal(404, "no_such_file", "This session has no image with this id.");
      const headers = { "x-content-type-options": "nosniff", "cache-control": "private, max-age=3600" };
      return reply.type(file.mediaType).headers(headers).send(file.content);
    },
  );
}
