import { and, asc, desc, gt, gte, inArray, lt, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { Db } from "../../core/db/store.ts";
import { byUuid, dateOrTime, listOf, pageSize, routesAbout, type Server } from "../../core/http/routes.ts";
import { mirrorLineSchema } from "../../core/http/schemas.ts";
import { events } from "../../core/mirror/tables.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { familyOf, sessionSeenBy } from "../../core/sessions/visibility.ts";
import { toLine } from "./read.ts";

const { forViewers } = routesAbout("Sessions");
const type = sql`${events.event}->>'type'`;

const ONLY = {
  messages: sql`${type} in ('message.in', 'message.out', 'run.steered')`,
  calls: sql`${type} in ('model.replied', 'model.failed', 'tool.finished')`,
  problems: sql`(${type} in ('model.failed', 'message.refused')
    or ${events.event}->'outcome'->>'status' in ('failed', 'unknown', 'refused')
    or (${type} = 'delivery.ended' and ${events.event}->>'state' <> 'sent')
    or (${type} = 'run.ended' and ${events.event}->>'reason' <> 'answered'))`,
};

const seq = z.coerce.number().int().min(0);

const route = forViewers("Replay a session: its messages, and each model and tool call with its time and cost", {
  description: "Oldest first, with the steps of the sessions that work for it.",
  params: byUuid,
  querystring: z.object({
    limit: pageSize,
    cursor: seq.default(0),
    before: seq.optional().describe("The page that ends just before this seq. One beyond the end gives the last page"),
    from: dateOrTime.optional().describe("Start at this time"),
    only: z.enum(["messages", "calls", "problems"]).optional(),
  }),
  response: {
    200: listOf(mirrorLineSchema).extend({
      previous: z.int().nullable().describe("The `before` of the page before"),
      agents: z.record(z.string(), z.string()).describe("The agent of each session on this page that works for it"),
    }),
  },
});

async function agentsOf(db: Db, sessionIds: string[]): Promise<Record<string, string>> {
  const rows = await db
    .selectDistinctOn([events.sessionId], { id: events.sessionId, agent: sql<string>`${events.event}->>'agent'` })
    .from(events)
    .where(and(inArray(events.sessionId, sessionIds), sql`${type} = 'run.started'`));
  return Object.fromEntries(rows.map(({ id, agent }) => [id, agent]));
}

export function stepRoutes(server: Server, { db }: Runtime): void {
  server.get("/api/sessions/:id/steps", route, async ({ params, query, actor }) => {
    const { limit, cursor, before, from, only } = query;
    const { id } = await sessionSeenBy(db, actor, params.id);
    const wanted = and(inArray(events.sessionId, await familyOf(db, id)), only && ONLY[only]);
    const read = (range: SQL | undefined, order: typeof asc, most: number) =>
      db.select().from(events).where(and(wanted, range)).orderBy(order(events.seq)).limit(most);

    const rows =
      before === undefined
        ? await read(and(gt(events.seq, cursor), from && gte(events.at, from)), asc, limit)
        : (await read(lt(events.seq, before), desc, limit)).reverse();
    const lines = rows.map(toLine);
    const [first, last] = [lines[0], lines.at(-1)];
    const hasEarlier = first && (await read(lt(events.seq, first.seq), desc, 1)).length > 0;
    const hasLater = last && (await read(gt(events.seq, last.seq), asc, 1)).length > 0;
    const helpers = lines.flatMap(({ sessionId = id }) => (sessionId === id ? [] : sessionId));
    return {
      items: lines.map((line) => ({ ...line })),
      next: hasLater ? String(last.seq) : null,
      previous: hasEarlier ? first.seq : null,
      agents: await agentsOf(db, [...new Set(helpers)]),
    };
  });
}
