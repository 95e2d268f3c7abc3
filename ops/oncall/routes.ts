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
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { later } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { sameSecret } from "../../core/util/secrets.ts";
import { calendarLink, calendarOf, replaceCalendarLink } from "./calendar.ts";
import type { OnCallConfig } from "./config.ts";
import { leaveNote, noteText } from "./handover.ts";
import { addOverride, overrideRequest, removeOverride } from "./overrides.ts";
import { allRotas, dutyOf, LOOK_AHEAD_MS, type NamedRota, rotaNamed, scheduleOf, stateOf } from "./rotas.ts";

const { forAnyone, forViewers, forOperators, forAdmins } = routesAbout("On call");

const shiftSchema = z.object({ person: z.string(), from: z.date(), until: z.date() }).meta({ id: "Shift" });
const overrideSchema = shiftSchema.extend({ id: z.int(), rota: z.string(), by: z.string() }).meta({ id: "Override" });

export const dutySchema = z.object({
  person: z.string().describe("Who is on call now"),
  until: z.date().nullable(),
  next: z.string().nullable(),
});

const rotaSchema = z
  .object({
    id: z.string(),
    people: z.array(z.string()),
    timezone: z.string(),
    shift: z.enum(["daily", "weekly"]),
    handover: z.string(),
    start: z.string(),
    ...dutySchema.shape,
    overrides: z.array(overrideSchema),
    notes: z.array(z.object({ by: z.string(), text: z.string() })).optional(),
    calendarUrl: z.string(),
  })
  .meta({ id: "Rota" });

export function onCallRoutes(server: Server, runtime: Runtime, config: OnCallConfig, publicUrl?: string): void {
  const { db, clock } = runtime;
  const named = (id: string) => rotaNamed(config.rotas, id);

  async function show(tx: Tx, rota: NamedRota) {
    const { id, people, timezone, shift, handover, start } = rota;
    const calendarUrl = await calendarLink(tx, rota, publicUrl);
    const notes = (await stateOf(tx, id))?.notes;
    return { id, people, timezone, shift, handover, start, ...(await dutyOf(tx, rota, tx.now)), notes, calendarUrl };
  }

  server.get(
    "/api/rotas",
    forViewers("List the rotas and who is on call", { response: { 200: listOf(rotaSchema) } }),
    async () =>
      whole(await Promise.all(allRotas(config.rotas).map((rota) => transact(runtime, (tx) => show(tx, rota))))),
  );

  server.get(
    "/api/rotas/:id/shifts",
    forViewers("List a rota's coming shifts", { params, response: { 200: listOf(shiftSchema) } }),
    async ({ params }) => {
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
    ({ params, actor }) =>
      transact(runtime, async (tx) => {
        await replaceCalendarLink(tx, named(params.id), actor);
        return show(tx, named(params.id));
      }),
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
