import { z } from "zod";
import {
  answerIn,
  listOf,
  noContent,
  byName as params,
  routesAbout,
  rowId,
  type Server,
  whole,
} from "../../core/http/routes.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { later } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { sameSecret } from "../../core/util/secrets.ts";
import { calendarOf, linkTo, replaceCalendarLink } from "./calendar.ts";
import type { NamedRota, OnCallConfig } from "./config.ts";
import { writtenLayers } from "./definition.ts";
import { configStored } from "./follow-config.ts";
import { leaveNote, noteText } from "./handover.ts";
import { addOverride, overrideRequest, removeOverride } from "./overrides.ts";
import { allRotas, dutyOf, LOOK_AHEAD_MS, lockRota, rotaNamed, scheduleOf, stateOf } from "./rotas.ts";

const { forAnyone, forViewers, forOperators, forAdmins } = routesAbout("On call");

export const periodSchema = z.object({ from: z.date(), until: z.date() });

const shiftSchema = periodSchema
  .extend({ person: z.string().nullable().describe("Null in a gap") })
  .meta({ id: "Shift" });
const overrideSchema = periodSchema
  .extend({ id: z.int(), rota: z.string(), person: z.string(), by: z.string() })
  .meta({ id: "Override" });

export const dutySchema = z.object({
  person: z.string().nullable().describe("Who is on call now; null in a gap"),
  until: z.date().nullable(),
  next: z.string().nullable(),
});

const layerSchema = z.object({
  people: z.array(z.string()),
  start: z.string(),
  timezone: z.string().optional(),
  shift: z.string().optional(),
  handover: z.string().optional(),
  hours: z.string().optional(),
  days: z.array(z.string()).optional(),
  only: z.string().optional(),
  holidays: z.string().optional(),
  backup: z.array(z.string()).optional(),
});

const rotaSchema = z
  .object({
    id: z.string(),
    people: z.array(z.string()).describe("Of all its layers"),
    timezone: z.string(),
    shift: z.string(),
    handover: z.string(),
    start: z.string().optional(),
    layers: z.array(layerSchema).describe("As the config has them, lowest first"),
    changesAt: z.date().nullable().describe("When an edit that is pending takes effect"),
    ...dutySchema.shape,
    backup: z.string().nullable(),
    gaps: z.array(periodSchema).describe("In the next two weeks"),
    feed: z.object({ fetchedAt: z.date().nullable(), isFailing: z.boolean() }).optional(),
    overrides: z.array(overrideSchema),
    notes: z.array(z.object({ by: z.string(), text: z.string() })).optional(),
    calendarUrl: z.string(),
  })
  .meta({ id: "Rota" });

export function onCallRoutes(server: Server, runtime: Runtime, config: OnCallConfig, publicUrl?: string): void {
  const { db, clock } = runtime;
  const named = (id: string) => rotaNamed(config.rotas, id);

  async function show(rota: NamedRota) {
    const { id, timezone, shift, handover, start } = rota;
    const [stored, duty] = await Promise.all([stateOf(db, id), dutyOf(db, rota, clock.now())]);
    const state = stored ?? (await transact(runtime, (tx) => lockRota(tx, rota)));
    const layers = writtenLayers(rota);
    const people = layers.flatMap((layer) => layer.people);
    return {
      ...{ id, timezone, shift, handover, start, layers, ...duty },
      people: layers.length > 1 ? [...new Set(people)] : people,
      notes: state.notes,
      calendarUrl: linkTo(state, publicUrl),
    };
  }

  server.get(
    "/api/rotas",
    forViewers("List the rotas and who is on call", { response: { 200: listOf(rotaSchema) } }),
    async () => {
      await configStored(runtime);
      return whole(await Promise.all(allRotas(config.rotas).map(show)));
    },
  );

  server.get(
    "/api/rotas/:id/shifts",
    forViewers("List a rota's coming shifts", { params, response: { 200: listOf(shiftSchema) } }),
    async ({ params }) => {
      await configStored(runtime);
      const stints = await scheduleOf(db, named(params.id), clock.now(), later(clock.now(), LOOK_AHEAD_MS));
      return whole(stints);
    },
  );

  server.post(
    "/api/rotas/:id/overrides",
    forOperators("Have somebody stand in", { params, body: overrideRequest, response: { 201: overrideSchema } }),
    async ({ params, body, actor }, reply) =>
      reply.status(201).send(await transact(runtime, (tx) => addOverride(tx, named(params.id), body, actor))),
  );

  server.delete(
    "/api/overrides/:id",
    forOperators("End an override", { params: z.object({ id: rowId }), response: noContent }),
    async ({ params, actor }, reply) => {
      await transact(runtime, (tx) => removeOverride(tx, params.id, actor));
      return reply.status(204).send();
    },
  );

  server.post(
    "/api/rotas/:id/notes",
    forOperators("Leave a note for the next hand-over", {
      params,
      body: z.object({ text: noteText }),
      response: noContent,
    }),
    async ({ params, body, actor }, reply) => {
      await transact(runtime, (tx) => leaveNote(tx, named(params.id), body.text, actor));
      return reply.status(204).send();
    },
  );

  server.post(
    "/api/rotas/:id/calendar",
    forAdmins("Replace a rota's calendar link", { params, response: { 200: rotaSchema } }),
    async ({ params, actor }) => {
      await transact(runtime, (tx) => replaceCalendarLink(tx, named(params.id), actor));
      return show(named(params.id));
    },
  );

  server.get(
    "/calendars/:id/:token/oncall.ics",
    forAnyone("A rota as a calendar", {
      params: params.extend({ token: z.string() }),
      response: answerIn("text/calendar"),
    }),
    async ({ params: { id, token } }, reply) => {
      const state = Object.hasOwn(config.rotas, id) ? await stateOf(db, id) : undefined;
      if (!sameSecret(token, state?.calendarToken)) {
        throw new Refusal(
          404,
          "no_such_calendar",
          "This link is wrong or was replaced. Send /oncall to the bot directly for the current one.",
        );
      }
      return reply.type("text/calendar; charset=utf-8").send(await calendarOf(db, named(id), clock.now()));
    },
  );
}
