import { z } from "zod";
import {
  byUuid,
  dateOrTime,
  listOf,
  noContent,
  page,
  pageSize,
  plainText,
  routesAbout,
  type Server,
} from "../../core/http/routes.ts";
import { actorSchema, roleSchema } from "../../core/http/schemas.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import type { Access } from "./access.ts";
import { DEFAULT_REQUESTS_PER_MINUTE } from "./tables.ts";

const { forViewers, forAdmins } = routesAbout("Keys");

const newKey = z.object({
  name: plainText.trim().min(1).max(100),
  role: z.enum(["viewer", "operator", "admin"]),
  person: z
    .string()
    .optional()
    .describe("Makes it theirs: it is in their teams, and has no higher role than they have"),
  expiresAt: dateOrTime.optional().describe("Default: never"),
  requestsPerMinute: z.int().min(1).max(10_000_000).default(DEFAULT_REQUESTS_PER_MINUTE).describe("At each gateway"),
});

const keySchema = z
  .object({
    id: z.string(),
    name: z.string(),
    role: roleSchema,
    person: z.string().nullable(),
    requestsPerMinute: z.int(),
    createdAt: z.date(),
    expiresAt: z.date().nullable(),
    revokedAt: z.date().nullable(),
  })
  .meta({ id: "ApiKey" });

const meSchema = actorSchema
  .extend({ expiresAt: z.date().nullable(), requestsPerMinute: z.int().nullable() })
  .meta({ id: "Me" });

export function keyRoutes(server: Server, { keys, authenticate }: Access, { clock, directory }: Runtime): void {
  server.get("/api/me", forViewers("Who the caller is", { response: { 200: meSchema } }), async (request) => {
    const { actor, expiresAt = null, requestsPerMinute = null } = await authenticate(request);
    return { ...actor, expiresAt, requestsPerMinute };
  });

  const created = z.object({ id: z.string(), key: z.string().describe("Shown only here") });
  server.post(
    "/api/keys",
    forAdmins("Make a key", { body: newKey, response: { 201: created } }),
    async ({ body: { name, role, person, ...limits }, actor }, reply) => {
      if (limits.expiresAt && limits.expiresAt <= clock.now()) {
        throw new Refusal(400, "invalid_request", "expiresAt has passed. Give a later time, or leave it out.");
      }
      if (person !== undefined && !directory.people.has(person)) {
        throw new Refusal(400, "no_such_person", `There is no [people.${person}]. GET /api/people lists them.`);
      }
      return reply.status(201).send(await keys.create(name, role, actor, { ...limits, actsAs: person }));
    },
  );

  const querystring = z.object({ limit: pageSize, cursor: z.uuid().optional() });
  server.get(
    "/api/keys",
    forAdmins("List the keys, oldest first", { querystring, response: { 200: listOf(keySchema) } }),
    async ({ query: { limit, cursor } }) => page(await keys.list(limit, cursor), limit, ({ id }) => id),
  );

  server.delete(
    "/api/keys/:id",
    forAdmins("Revoke a key", { params: byUuid, response: noContent }),
    async ({ params, actor }, reply) => {
      if (!(await keys.revoke(params.id, actor)))
        throw new Refusal(404, "no_such_key", "There is no key with this id.");
      return reply.status(204).send();
    },
  );
}
