import { z } from "zod";
import { byName, listOf, noContent, routesAbout, rowId, type Server, whole } from "../../core/http/routes.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { absenceRequest, addAbsence, cancelAbsence, comingAbsences } from "./absences.ts";
import type { OnCallConfig } from "./config.ts";
import { rotaNamed } from "./rotas.ts";
import { periodSchema } from "./routes.ts";
import { datesOf } from "./spans.ts";
import { answerSwap, askForSwap, openSwaps, swapAnswer, swapRequest } from "./swaps.ts";
import type { Swap } from "./tables.ts";

const { forViewers, forOperators } = routesAbout("On call");

const byId = z.object({ id: rowId });

const absenceSchema = periodSchema
  .extend({ id: z.int(), person: z.string(), by: z.string().nullable() })
  .meta({ id: "Absence" });

const swapSchema = z
  .object({
    id: z.int(),
    rota: z.string(),
    person: z.string(),
    colleague: z.string(),
    gives: z.array(periodSchema).describe("The person's times that the colleague would take"),
    takes: z.array(periodSchema).describe("The colleague's times that the person would take in return"),
  })
  .meta({ id: "Swap" });

const showSwap = ({ asker, gives, takes, ...swap }: Swap) => ({
  ...swap,
  person: asker,
  gives: gives.map(datesOf),
  takes: takes.map(datesOf),
});

export function coverRoutes(server: Server, runtime: Runtime, config: OnCallConfig): void {
  const { db, clock } = runtime;

  server.get(
    "/api/absences",
    forViewers("List who is or will be away", { response: { 200: listOf(absenceSchema) } }),
    async () => whole(await comingAbsences(db, clock.now())),
  );

  server.post(
    "/api/absences",
    forOperators("Mark somebody as away", { body: absenceRequest, response: { 201: absenceSchema } }),
    async ({ body, actor }, reply) => {
      const { absence } = await transact(runtime, (tx) => addAbsence(tx, config.rotas, body, actor));
      return reply.status(201).send(absence);
    },
  );

  server.delete(
    "/api/absences/:id",
    forOperators("End an absence", { params: byId, response: noContent }),
    async ({ params, actor }, reply) => {
      await transact(runtime, (tx) => cancelAbsence(tx, config.rotas, params.id, actor));
      return reply.status(204).send();
    },
  );

  server.get(
    "/api/swaps",
    forViewers("List the swaps that await an answer", { response: { 200: listOf(swapSchema) } }),
    async () => whole((await openSwaps(db, config.rotas, clock.now())).map(showSwap)),
  );

  server.post(
    "/api/rotas/:id/swaps",
    forOperators("Ask a colleague to take or exchange a shift", {
      params: byName,
      body: swapRequest,
      response: { 201: swapSchema },
    }),
    async ({ params, body, actor }, reply) => {
      const swap = await transact(runtime, (tx) => askForSwap(tx, rotaNamed(config.rotas, params.id), body, actor));
      return reply.status(201).send(showSwap(swap));
    },
  );

  server.post(
    "/api/swaps/:id/answer",
    forOperators("Accept, decline or cancel a swap", {
      params: byId,
      body: z.object({ answer: swapAnswer }),
      response: noContent,
    }),
    async ({ params, body, actor }, reply) => {
      await transact(runtime, (tx) => answerSwap(tx, config.rotas, params.id, body.answer, actor));
      return reply.status(204).send();
    },
  );
}
