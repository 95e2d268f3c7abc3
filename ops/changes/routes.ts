import { z } from "zod";
import { callbackOf, intake, withRawBodies } from "../../core/http/callbacks.ts";
import { listOf, page, paging, plainText, routesAbout, type Server } from "../../core/http/routes.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { sourceNamed } from "../alerts/intake.ts";
import { listChanges } from "./changes.ts";
import type { ChangesConfig } from "./config.ts";
import { acceptChanges } from "./intake.ts";
import { CHANGE_KINDS, CHANGE_STATUSES } from "./tables.ts";

const { forViewers } = routesAbout("Sources");

const instant = z.iso
  .datetime({ offset: true, error: "must be a time such as 2026-03-01T09:30:00Z" })
  .transform((at) => new Date(at));

const filter = paging.extend({ from: instant.optional(), to: instant.optional(), service: plainText.optional() });

const changeSchema = z
  .object({
    id: z.int(),
    at: z.date(),
    kind: z.enum(CHANGE_KINDS),
    service: z.string().nullable(),
    name: z.string().nullable().describe("The flag or the setting that was changed"),
    environment: z.string().nullable(),
    version: z.string().nullable(),
    summary: z.string(),
    author: z.string().nullable(),
    status: z.enum(CHANGE_STATUSES),
    url: z.string().nullable(),
  })
  .meta({ id: "Change" });

const route = forViewers("List deploys and other changes, newest first", {
  querystring: filter,
  response: { 200: listOf(changeSchema) },
});

export function changeRoutes(server: Server, runtime: Runtime, config: ChangesConfig): void {
  withRawBodies(server, (raw) =>
    raw.post("/changes/:id", intake("Take in deploys and other changes"), async (request) => {
      const { id } = request.params;
      const source = sourceNamed(runtime, id, config.change_sources, "change_sources");
      return acceptChanges(runtime, id, source, callbackOf(request));
    }),
  );

  server.get("/api/changes", route, async ({ query }) => {
    const { from = new Date(0), to = runtime.clock.now(), service, limit, cursor } = query;
    const rows = await listChanges(runtime.db, { from, to, services: service ? [service] : [], limit, cursor });
    return page(rows, limit, ({ id }) => id);
  });
}
