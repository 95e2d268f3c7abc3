import { and, desc, eq, inArray, isNotNull, isNull, not, or, sql } from "drizzle-orm";
import { z } from "zod";
import { stopWork } from "../../core/approvals/stop-jobs.ts";
import { audit } from "../../core/audit/audit.ts";
import { theRow } from "../../core/db/rows.ts";
import { byUuid, listOf, page, pageSize, plainText, routesAbout, type Server } from "../../core/http/routes.ts";
import { addressSchema, spendSchema } from "../../core/http/schemas.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { audienceOf } from "../../core/sessions/audience.ts";
import { SESSION_KINDS, sessions } from "../../core/sessions/tables.ts";
import { familyOf, sessionSeenBy, visibleTo } from "../../core/sessions/visibility.ts";
import { spentOn } from "../usage/spent.ts";
import { usage } from "../usage/tables.ts";
import { itsEvents, sessionTitle } from "./title.ts";

const { forViewers, forOperators } = routesAbout("Sessions");

const querystring = z.object({
  q: plainText.trim().max(200).optional().describe("A part of its key or of a message in it, in any case"),
  kind: z
    .enum(["main", "chat", "incident", "schedule"])
    .optional()
    .describe("Each leaves out the sessions that work for another; `main` is all the rest"),
  limit: pageSize,
  cursor: z.uuid().optional(),
});

const sessionSchema = z
  .object({
    id: z.string(),
    key: z.string().describe("What it is of, such as chat:hook:ops, room:payments or incident:12"),
    kind: z.enum(SESSION_KINDS),
    taskId: z.int().nullable().describe("The task that a team's member works on"),
    title: z.string().nullable().describe("Its incident's title, or how its first message began"),
    incident: z.int().nullable(),
    parentId: z.string().nullable(),
    pendingInputs: z.int(),
    createdAt: z.date(),
    activeAt: z.date(),
  })
  .meta({ id: "Session" });

const detailSchema = sessionSchema
  .extend({
    chats: z.array(addressSchema).describe("The chats that share it"),
    spent: spendSchema.describe("With the sessions that work for it"),
  })
  .meta({ id: "SessionDetail" });

const { id, key, kind, taskId, incident, parentId, createdAt, activeAt } = sessions;
const columns = {
  ...{ id, key, kind, taskId, incident, parentId, createdAt, activeAt },
  pendingInputs: sql<number>`${sessions.lastSeq} - ${sessions.doneSeq}`,
  title: sessionTitle,
};

const isScheduled = eq(kind, "schedule");
const KINDS = {
  main: undefined,
  chat: and(isNull(incident), not(isScheduled)),
  incident: isNotNull(incident),
  schedule: isScheduled,
};

const mentions = (text: string) =>
  or(
    sql`strpos(lower(${key}), lower(${text})) > 0`,
    sql`exists (select ${itsEvents}
      and strpos(lower(concat(event->'card'->>'title', ' ', event->>'text')), lower(${text})) > 0)`,
  );

export function sessionRoutes(server: Server, runtime: Runtime): void {
  const { db } = runtime;

  server.get(
    "/api/sessions",
    forViewers("List the sessions, newest first", { querystring, response: { 200: listOf(sessionSchema) } }),
    async ({ query: { q, kind, cursor, limit }, actor }) => {
      const older = cursor
        ? sql`(created_at, id) < (select created_at, id from sessions where id = ${cursor})`
        : undefined;
      const rows = await db
        .select(columns)
        .from(sessions)
        .where(and(visibleTo(actor), older, kind && and(isNull(parentId), KINDS[kind]), q ? mentions(q) : undefined))
        .orderBy(desc(createdAt), desc(id))
        .limit(limit);
      return page(rows, limit, (row) => row.id);
    },
  );

  server.get(
    "/api/sessions/:id",
    forViewers("A session with its chats and cost", { params: byUuid, response: { 200: detailSchema } }),
    async ({ params, actor }) => {
      const session = await sessionSeenBy(db, actor, params.id);
      return {
        ...theRow(await db.select(columns).from(sessions).where(eq(id, session.id))),
        chats: await transact(runtime, (tx) => audienceOf(tx, session)),
        spent: await spentOn(db, inArray(usage.sessionId, await familyOf(db, session.id))),
      };
    },
  );

  const stopped = z.object({ runs: z.int(), approvals: z.int(), calls: z.int() }).describe("How many were ended");
  server.post(
    "/api/sessions/:id/stop",
    forOperators("Stop a session's work, as /stop does", { params: byUuid, response: { 200: stopped } }),
    async ({ params, actor }) => {
      const session = await sessionSeenBy(db, actor, params.id);
      return transact(runtime, async (tx) => {
        const ended = await stopWork(tx, session.id, actor);
        await audit(tx, { actor, action: "session.stopped", details: { id: session.id, ...ended } });
        return ended;
      });
    },
  );
}
