import { and, desc, eq, inArray, isNull, lt, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { citedIn } from "../../core/checks/evidence.ts";
import { evidence } from "../../core/checks/tables.ts";
import { byUuid, listOf, mappedPage, page, paging, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { numberedSchema } from "../../core/http/schemas.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { sessions } from "../../core/sessions/tables.ts";
import { visibleTo } from "../../core/sessions/visibility.ts";
import { Refusal } from "../../core/util/errors.ts";
import { sessionTitle } from "../sessions/title.ts";
import { cancelTask } from "./progress.ts";
import { MESSAGE_KINDS, TASK_STATES, type Task, teamTasks } from "./tables.ts";

const { forViewers, forOperators } = routesAbout("Teams");
const params = z.object({ id: z.coerce.number().pipe(z.int32().positive()) });
const querystring = paging.extend({
  sessionId: z.uuid().optional().describe("The conversation that the tasks work for"),
  runId: z.uuid().optional().describe("The run that delegated them"),
  state: z.enum(TASK_STATES).optional(),
});

const budget = z.object({ tokens: z.number(), usd: z.number() });
const taskSchema = z
  .object({
    id: z.int(),
    name: z.string(),
    state: z.enum(TASK_STATES),
    member: z.string(),
    askedBy: z.string().describe("The agent that delegated it"),
    sessionId: z.uuid().describe("The conversation that it works for"),
    incident: z.int().nullable(),
    runId: z.uuid().describe("The run that delegated it"),
    parentId: z.int().nullable().describe("The task that this is a part of"),
    dependsOn: z.array(z.int()).describe("The tasks that must end first"),
    memberSessionId: z.uuid().nullable().describe("That of the latest try"),
    tries: z.int(),
    share: budget.nullable(),
    spent: budget.extend({ estimated: z.boolean() }).describe("By the tries that have ended"),
    messages: z.array(
      z.object({ at: z.string(), kind: z.enum(MESSAGE_KINDS), from: z.string().nullable(), text: z.string() }),
    ),
    createdAt: z.date(),
    endedAt: z.date().nullable(),
  })
  .meta({ id: "Task" });

const teamSchema = z
  .object({
    id: z.uuid().describe("The run that delegated its tasks"),
    sessionId: z.uuid(),
    sessionKey: z.string(),
    incident: z.int().nullable(),
    title: z.string().nullable().describe("Its incident's title, or how the question began"),
    states: z.array(z.enum(TASK_STATES)).describe("Of the tasks that the run delegated itself"),
    createdAt: z.date(),
  })
  .meta({ id: "Team" });

function show({ task, incident, dependsOn }: { task: Task; incident: number | null; dependsOn: number[] }) {
  return {
    ...task,
    incident,
    dependsOn,
    askedBy: task.askers.at(-1) ?? "",
    sessionId: task.homeId,
    memberSessionId: task.sessionId,
    spent: { tokens: task.spentTokens, usd: task.spentUsd, estimated: task.spentEstimated },
  };
}

const dependsOn = sql<number[]>`array(select need.id from team_tasks need
  where need.run_id = team_tasks.run_id and need.name = any(team_tasks.after) order by need.id)`;

const MOST_TASKS = 1000;

const question = sql`select left(input->>'text', 200) from inbox
  where inbox.session_id = team_tasks.asker_id and inbox.run_id = team_tasks.run_id limit 1`;
const ofSameRun = sql`from team_tasks peer where peer.run_id = team_tasks.run_id`;

/** A team is read from its first task. */
const beginsTeam = and(isNull(teamTasks.parentId), sql`not exists (select ${ofSameRun} and peer.id < team_tasks.id)`);
const teamColumns = {
  ...{ id: teamTasks.runId, position: teamTasks.id, createdAt: teamTasks.createdAt },
  ...{ sessionId: sessions.id, sessionKey: sessions.key, incident: sessions.incident },
  title: sql<string | null>`coalesce((${question}), ${sessionTitle})`,
  states: sql<Task["state"][]>`array(select peer.state ${ofSameRun} order by peer.id)`,
};

export function boardRoutes(server: Server, runtime: Runtime): void {
  const list = (actor: Actor, where: SQL | undefined, limit: number) =>
    runtime.db
      .select({ task: teamTasks, incident: sessions.incident, dependsOn })
      .from(teamTasks)
      .innerJoin(sessions, eq(sessions.id, teamTasks.homeId))
      .where(and(visibleTo(actor), where))
      .orderBy(desc(teamTasks.id))
      .limit(limit);

  const teams = (actor: Actor, where: SQL | undefined, limit: number) =>
    runtime.db
      .select(teamColumns)
      .from(teamTasks)
      .innerJoin(sessions, eq(sessions.id, teamTasks.homeId))
      .where(and(visibleTo(actor), beginsTeam, where))
      .orderBy(desc(teamTasks.id))
      .limit(limit);

  async function withTasksBeneath(actor: Actor, homeId: string, where: SQL): Promise<ReturnType<typeof show>[]> {
    const tasks = (await list(actor, and(eq(teamTasks.homeId, homeId), where), MOST_TASKS)).map(show).reverse();
    if (tasks.length === 0) return [];
    const isPart = inArray(
      teamTasks.parentId,
      tasks.map(({ id }) => id),
    );
    return [...tasks, ...(await withTasksBeneath(actor, homeId, isPart))];
  }

  async function find(actor: Actor, id: number) {
    const [row] = await list(actor, eq(teamTasks.id, id), 1);
    if (!row) throw new Refusal(404, "no_such_task", "This key sees no task with this id. GET /api/board lists them.");
    return show(row);
  }

  server.get(
    "/api/board",
    forViewers("List delegated tasks, newest first", { querystring, response: { 200: listOf(taskSchema) } }),
    async ({ actor, query: { sessionId, runId, state, cursor, limit } }) => {
      const wanted = and(
        sessionId ? eq(teamTasks.homeId, sessionId) : undefined,
        runId ? eq(teamTasks.runId, runId) : undefined,
        state && eq(teamTasks.state, state),
        cursor === undefined ? undefined : lt(teamTasks.id, cursor),
      );
      return mappedPage(await list(actor, wanted, limit), limit, ({ task }) => task.id, show);
    },
  );

  server.get(
    "/api/board/:id",
    forViewers("Read a task", { params, response: { 200: taskSchema } }),
    ({ actor, params }) => find(actor, params.id),
  );

  server.get(
    "/api/board/:id/evidence",
    forViewers("The evidence that a task's messages cite", { params, response: { 200: listOf(numberedSchema) } }),
    async ({ actor, params }) => {
      const { sessionId, messages } = await find(actor, params.id);
      const cited = citedIn(messages.map(({ text }) => text).join("\n")).filter((number) => number < 2 ** 31);
      const rows = await runtime.db
        .select()
        .from(evidence)
        .where(and(eq(evidence.sessionId, sessionId), inArray(evidence.number, cited)))
        .orderBy(evidence.number);
      return whole(rows.map(({ found, ...row }) => ({ ...row, ...found })));
    },
  );

  server.get(
    "/api/teams",
    forViewers("List the runs that delegated, newest first", {
      querystring: paging,
      response: { 200: listOf(teamSchema) },
    }),
    async ({ actor, query: { cursor, limit } }) => {
      const rows = await teams(actor, cursor === undefined ? undefined : lt(teamTasks.id, cursor), limit);
      return page(rows, limit, ({ position }) => position);
    },
  );

  server.get(
    "/api/teams/:id",
    forViewers("A team with its tasks, and the tasks beneath them", {
      params: byUuid,
      response: { 200: z.object({ team: teamSchema, tasks: z.array(taskSchema) }) },
    }),
    async ({ actor, params }) => {
      const isOurs = eq(teamTasks.runId, params.id);
      const [team] = await teams(actor, isOurs, 1);
      if (!team)
        throw new Refusal(404, "no_such_team", "This key sees no team with this id. GET /api/teams lists them.");
      return { team, tasks: await withTasksBeneath(actor, team.sessionId, isOurs) };
    },
  );

  server.post(
    "/api/board/:id/cancel",
    forOperators("Cancel a task and those beneath it", { params, response: { 200: taskSchema } }),
    async ({ actor, params: { id } }) => {
      const { sessionId } = await find(actor, id);
      await transact(runtime, async (tx) => {
        if (!(await cancelTask(tx, id, actor.name)))
          throw new Refusal(409, "task_ended", "This task has already ended.");
        await audit(tx, { actor, action: "task.cancelled", sessionId, details: { id } });
      });
      return find(actor, id);
    },
  );
}
