import { z } from "zod";
import { agentNames } from "../../../agents/roster/config.ts";
import { type Actor, hasRole } from "../../../core/chat/roles.ts";
import { didYouMean } from "../../../core/config/suggest.ts";
import { theRow } from "../../../core/db/rows.ts";
import { listOf, mappedPage, operator, paging, viewer } from "../../../core/http/routes.ts";
import { DELIVERY_STATES } from "../../../core/outbox/tables.ts";
import { type Tx, transact } from "../../../core/runtime/runtime.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { checkTiming, definitionFields, scheduleName, timingFields } from "../../../ops/schedules/definition.ts";
import { isOverdue, runNow } from "../../../ops/schedules/due.ts";
import { historyOf, latestRuns, type RunRecord } from "../../../ops/schedules/history.ts";
import { seenBy } from "../../../ops/schedules/privacy.ts";
import { refusedFor } from "../../../ops/schedules/refusal.ts";
import {
  createSchedule,
  deleteSchedule,
  editSchedule,
  findSchedule,
  firstTime,
  listSchedules,
  pauseSchedule,
  resumeSchedule,
} from "../../../ops/schedules/store.ts";
import { ENDINGS, type Schedule, STAGES } from "../../../ops/schedules/tables.ts";
import { calendarOf, nextTimes } from "../../../ops/schedules/timing.ts";
import { ownerFor, playbooksOf, vet, withChanges } from "../../../ops/schedules/vet.ts";
import { comingTimes, TIMES_SHOWN, timeInWords } from "../../../ops/schedules/wording.ts";
import type { Routes } from "../api.ts";

const tags = ["Schedules"];
const params = z.object({ id: scheduleName.describe("Its id or its name") });

const [text, texts] = [z.string().optional(), z.array(z.string())];
const stored = z.object({
  ...{ cron: text, every: text, at: text, timezone: z.string(), skipDates: texts, prompt: text, playbook: text },
  ...{ deliverTo: texts, sees: texts, timeout: text, agent: z.string(), owner: text },
  deliverWhen: definitionFields.deliverWhen.unwrap(),
});

const changes = z
  .strictObject({
    ...stored.shape,
    ...{ cron: text.nullable(), every: text.nullable(), at: text.nullable(), timeout: text.nullable() },
    ...{ prompt: text.nullable(), playbook: text.nullable(), owner: text.nullable() },
  })
  .partial();

const runItem = z.object({
  id: z.uuid().describe("Also the id of its report, once it has succeeded"),
  dueAt: z.date(),
  state: z.enum([...STAGES, ...ENDINGS]),
  late: z.boolean(),
  askedBy: z.string().nullable().describe("Who ran it by hand"),
  startedAt: z.date(),
  durationMs: z.number().nullable(),
  tokens: z.number(),
  costUsd: z.number().nullable().describe("Null where the model's price is not known"),
  costEstimated: z.boolean().describe("The price, or the count of tokens, is an estimate"),
  output: z.string().nullable(),
  error: z.string().nullable(),
  sessionId: z.uuid().nullable(),
  delivery: z.enum([...DELIVERY_STATES, "none"]).describe("The worst of its deliveries"),
  deliveries: z.array(
    z.object({ id: z.uuid(), to: z.string(), state: z.enum(DELIVERY_STATES), error: z.string().nullable() }),
  ),
});

const item = stored.extend({
  id: z.uuid(),
  name: z.string(),
  state: z.enum(["active", "paused", "finished"]),
  pausedBecause: z.string().nullable(),
  inConfig: z.boolean().describe("It can be edited and deleted only in the config"),
  nextRunAt: z.date().nullable(),
  overdue: z.boolean(),
  failures: z.number().describe("In a row"),
  createdBy: z.string(),
  createdAt: z.date(),
  lastRun: runItem.omit({ output: true }).nullable(),
});

const times = z.array(z.object({ at: z.date(), en: z.string(), zh: z.string() }));
const detail = item.extend({ nextRuns: times });

const inWords = (timezone: string) => (at: Date) => ({
  at,
  en: timeInWords(at, timezone, inLanguage("en")),
  zh: timeInWords(at, timezone, inLanguage("zh")),
});

export const scheduleRoutes: Routes = async (server, { runtime, config }) => {
  const { db, clock } = runtime;
  const [playbooks, agents] = [playbooksOf(config), agentNames(config)];

  const targets = [
    ...Object.keys(config.channels).map((channel) => `${channel}:`),
    ...Object.keys(config.rooms).map((room) => `room:${room}`),
    ...Object.keys(config.rotas).map((rota) => `oncall:${rota}`),
    ...Object.entries(config.people).flatMap(([name, { accounts }]) => (accounts.length > 0 ? `person:${name}` : [])),
  ];

  const showRun = (run: RunRecord) => ({
    ...run,
    late: run.commission?.late ?? false,
    sessionId: run.commission?.sessionId ?? null,
  });

  function show(schedule: Schedule, latest: Map<string, RunRecord>): z.input<typeof item> {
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
    {
      config: viewer,
      schema: { summary: "List schedules", tags, querystring: paging, response: { 200: listOf(item) } },
    },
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
    { config: operator, schema: { summary: "Create a schedule", tags, body: draft, response: { 201: detail } } },
    async ({ body: { name, ...asked }, actor }, reply) => {
      const schedule = await transact(runtime, async (tx) =>
        createSchedule(tx, actor, name, await vetted(tx, actor, { owner: ownerFor(tx, actor), ...asked })),
      );
      return reply.status(201).send(await showInFull(schedule));
    },
  );

  server.post(
    "/api/schedules/preview",
    {
      config: viewer,
      schema: {
        summary: "Say when a draft schedule would run",
        tags,
        body: z.object(timingFields).superRefine(checkTiming),
        response: { 200: z.object({ timezone: z.string(), nextRuns: times }) },
      },
    },
    async ({ body }) => {
      const [now, timezone] = [clock.now(), body.timezone ?? config.incidents.timezone];
      const timing = { ...body, timezone };
      firstTime(timing, now);
      return { timezone, nextRuns: nextTimes(calendarOf(timing, now), now, TIMES_SHOWN).map(inWords(timezone)) };
    },
  );

  const choices = z.object({
    playbooks: texts,
    agents: texts,
    targets: texts.describe("Those that the config names, and `CHANNEL:` for a chat to follow. Empty below operator"),
    timezone: z.string().describe("The default"),
  });
  server.get(
    "/api/schedule-choices",
    { config: viewer, schema: { summary: "List what a schedule may name", tags, response: { 200: choices } } },
    async ({ actor }) => ({
      playbooks,
      agents,
      targets: hasRole(actor.role, "operator") ? targets : [],
      timezone: config.incidents.timezone,
    }),
  );

  server.get(
    "/api/schedules/:id",
    { config: viewer, schema: { summary: "Show a schedule", tags, params, response: { 200: detail } } },
    async ({ params, actor }) => showInFull(await findSchedule(db, seenBy(actor), params.id)),
  );

  server.patch(
    "/api/schedules/:id",
    {
      config: operator,
      schema: {
        summary: "Edit a schedule; null clears a field",
        tags,
        params,
        body: changes,
        response: { 200: detail },
      },
    },
    async ({ params, body, actor }) =>
      showInFull(
        await change(actor, params.id, async (tx, old) =>
          editSchedule(tx, actor, old, await vetted(tx, actor, withChanges(old.definition, body))),
        ),
      ),
  );

  server.delete(
    "/api/schedules/:id",
    { config: operator, schema: { summary: "Delete a schedule and its history", tags, params } },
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
      { config: operator, schema: { summary, tags, params, response: { 200: detail } } },
      async ({ params, actor }) =>
        showInFull(await change(actor, params.id, (tx, schedule) => apply(tx, actor, schedule))),
    );
  }

  server.post(
    "/api/schedules/:id/run",
    { config: operator, schema: { summary: "Run a schedule now", tags, params, response: { 202: runItem } } },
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
    {
      config: viewer,
      schema: {
        summary: "List a schedule's runs",
        tags,
        params,
        querystring: paging,
        response: { 200: listOf(runItem) },
      },
    },
    async ({ params, query: { limit, cursor }, actor }) => {
      const schedule = await findSchedule(db, seenBy(actor), params.id);
      return mappedPage(
        await historyOf(db, seenBy(actor), schedule, limit, cursor),
        limit,
        (run) => run.position,
        showRun,
      );
    },
  );
};
