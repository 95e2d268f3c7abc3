import { z } from "zod";
import { listOf, page, paging, plainText, viewer } from "../../../core/http/routes.ts";
import { listChanges } from "../../../ops/changes/changes.ts";
import { CHANGE_KINDS, CHANGE_STATUSES } from "../../../ops/changes/tables.ts";
import type { Routes } from "../api.ts";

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

const schema = {
  summary: "List deploys and other changes, newest first",
  tags: ["Sources"],
  querystring: filter,
  response: { 200: listOf(changeSchema) },
};

export const changeRoutes: Routes = async (server, { runtime }) => {
  server.get("/api/changes", { config: viewer, schema }, async ({ query }) => {
    const { from = new Date(0), to = runtime.clock.now(), service, limit, cursor } = query;
    const rows = await listChanges(runtime.db, { from, to, services: service ? [service] : [], limit, cursor });
    return page(rows, limit, ({ id }) => id);
  });
};
