import { z } from "zod";
import { type Actor, hasRole } from "../../core/chat/roles.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import { theRow } from "../../core/db/rows.ts";
import { listOf, mappedPage, paging, routesAbout, type Server } from "../../core/http/routes.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { inLanguage } from "../../core/util/language.ts";
import { checkTiming, definitionFields, scheduleName, timingFields } from "./definition.ts";
import { isOverdue, runNow } from "./due.ts";
import { historyOf, latestRuns, type RunRecord } from "./history.ts";
import { seenBy } from "./privacy.ts";
import { refusedFor } from "./refusal.ts";
import { choicesSchema, detailSchema, editSchema, runSchema, scheduleSchema, timesSchema } from "./schemas.ts";
import {
  createSchedule,
  deleteSchedule,
  editSchedule,
  findSchedule,
  firstTime,
  listSchedules,
  pauseSchedule,
  resumeSchedule,
} from "./store.ts";
import type { Schedule } from "./tables.ts";
import { calendarOf, nextTimes } from "./timing.ts";
import { type Choices, ownerFor, vet, withChanges } from "./vet.ts";
import { comingTimes, TIMES_SHOWN, timeInWords } from "./wording.ts";

const { forViewers, forOperators } = routesAbout("Schedules");
const params = z.object({ id: scheduleName.describe("Its id or its name") });

const inWords = (timezone: string) => (at: Date) => ({
  at,
  en: timeInWords(at, timezone, inLanguage("en")),
  zh: timeInWords(at, timezone, inLanguage("zh")),
});

export function scheduleRoutes(
  server: Server,
  runtime: Runtime,
  { config, playbooks }: Choices,
  { agents, rotas }: { agents: string[]; rotas: () => string[] },
): void {
  const { db, clock, directory } = runtime;
  const targets = () => [
    ...[...directory.channels.keys()].flatMap((id) => (directory.disabledChannels.includes(id) ? [] : `${id}:`)),
    ...[...directory.rooms.keys()].map((room) => `room:${room}`),
    ...[...directory.teams.keys()].flatMap((team) => (directory.teamNameIn(`team:${team}`) ? `team:${team}` : [])),
    ...rotas().map((rota) => `oncall:${rota}`),
    ...[...directory.people.values()].flatMap(({ name, accounts }) => (accounts.length > 0 ? `person:${name}` : [])),
  ];

  const showRun = (run: RunRecord) => ({
    ...run,
    late: run.request?.late ?? false,
    sessionId: run.request?.sessionId ?? null,
  });

  function show(schedule: Schedule, latest: Map<string, RunRecord>): z.input<typeof scheduleSchema> {
    const { id, definition, paused, nextRunAt } = schedule;
    const run = latest.get(id);
    return {
      ...schedule,
      ...definition,
      state: paused ? "paused" : nextRunAt ? "active" : "finished",
      pausedBecause: paused,
      overdue: isOverdue(schedule, clock.now()),
      lastRun: run ? showRun(run) : null,
    };
  }

  const showInFull = async (schedule: Schedule) => ({
    ...show(schedule, await latestRuns(db, [schedule])),
    nextRuns: comingTimes(schedule).map(inWords(schedule.definition.timezone)),
  });

  async function vetted(tx: Tx, actor: Actor, asked: unknown) {
    const definition = await vet(tx, { config, playbooks }, seenBy(actor), asked);
    const { agent } = definition;
    if (!agents.includes(agent)) throw refusedFor(`there is no agent "${agent}".${didYouMean(agent, agents)}`);
    return definition;
  }

  const change = <T>(actor: Actor, id: string, work: (tx: Tx, schedule: Schedule) => Promise<T>) =>
    transact(runtime, async (tx) => work(tx, await findSchedule(tx, seenBy(actor), id)));

  server.get(
    "/api/schedules",
    forViewers("List schedules", { querystring: paging, response: { 200: listOf(scheduleSchema) } }),
    async ({ query: { limit, cursor }, actor }) => {
      const rows = await listSchedules(db, seenBy(actor), limit, cursor);
      const latest = await latestRuns(db, rows);
      return mappedPage(
        rows,
        limit,
        (row) => row.position,
        (row) => show(row, latest),
      );
    },
  );

  const draft = z.strictObject({ name: scheduleName, ...definitionFields });
  server.post(
    "/api/schedules",
    forOperators("Create a schedule", { body: draft, response: { 201: detailSchema } }),
    async ({ body: { name, ...asked }, actor }, reply) => {
      const schedule = await transact(runtime, async (tx) =>
        createSchedule(tx, actor, name, await vetted(tx, actor, { owner: ownerFor(tx, actor), ...asked })),
      );
      return reply.status(201).send(await showInFull(schedule));
    },
  );

  server.post(
    "/api/schedules/preview",
    forViewers("Say when a draft schedule would run", {
      body: z.object(timingFields).superRefine(checkTiming),
      response: { 200: z.object({ timezone: z.string(), nextRuns: timesSchema }) },
    }),
    async ({ body }) => {
      const [now, timezone] = [clock.now(), body.timezone ?? config.incidents.timezone];
      const timing = { ...body, timezone };
      firstTime(timing, now);
      return { timezone, nextRuns: nextTimes(calendarOf(timing, now), now, TIMES_SHOWN).map(inWords(timezone)) };
    },
  );

  server.get(
    "/api/schedule-choices",
    forViewers("List what a schedule may name", { response: { 200: choicesSchema } }),
    async ({ actor }) => ({
      playbooks,
      agents,
      targets: hasRole(actor.role, "operator") ? targets() : [],
      timezone: config.incidents.timezone,
    }),
  );

  server.get(
    "/api/schedules/:id",
    forViewers("Show a schedule", { params, response: { 200: detailSchema } }),
    async ({ params, actor }) => showInFull(await findSchedule(db, seenBy(actor), params.id)),
  );

  server.patch(
    "/api/schedules/:id",
    forOperators("Edit a schedule; null clears a field", { params, body: editSchema, response: { 200: detailSchema } }),
    async ({ params, body, actor }) =>
      showInFull(
        await change(actor, params.id, async (tx, old) =>
          editSchedule(tx, actor, old, await vetted(tx, actor, withChanges(old.definition, body))),
        ),
      ),
  );

  server.delete(
    "/api/schedules/:id",
    forOperators("Delete a schedule and its history", { params }),
    async ({ params, actor }, reply) => {
      await change(actor, params.id, (tx, schedule) => deleteSchedule(tx, actor, schedule));
      return reply.status(204).send();
    },
  );

  for (const [verb, summary, apply] of [
    ["pause", "Pause a schedule", pauseSchedule],
    ["resume", "Resume a schedule", resumeSchedule],
  ] as const) {
    server.post(
      `/api/schedules/:id/${verb}`,
      forOperators(summary, { params, response: { 200: detailSchema } }),
      async ({ params, actor }) =>
        showInFull(await change(actor, params.id, (tx, schedule) => apply(tx, actor, schedule))),
    );
  }

  server.post(
    "/api/schedules/:id/run",
    forOperators("Run a schedule now", { params, response: { 202: runSchema } }),
    async ({ params, actor }, reply) => {
      const run = await change(actor, params.id, async (tx, schedule) => {
        await runNow(tx, actor, schedule);
        return theRow(await historyOf(tx, seenBy(actor), schedule, 1));
      });
      return reply.status(202).send(showRun(run));
    },
  );

  server.get(
    "/api/schedules/:id/runs",
    forViewers("List a schedule's runs", { params, querystring: paging, response: { 200: listOf(runSchema) } }),
    async ({ params, query: { limit, cursor }, actor }) => {
      const schedule = await findSchedule(db, seenBy(actor), params.id);
      const runs = await historyOf(db, seenBy(actor), schedule, limit, cursor);
      return mappedPage(runs, limit, (run) => run.position, showRun);
    },
  );
}
