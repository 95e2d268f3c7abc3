import { type FastifyInstance, type FastifySchema, fastify, type RouteOptions } from "fastify";
import { jsonSchemaTransform, jsonSchemaTransformObject } from "fastify-type-provider-zod";
import { z } from "zod";
import { answerIn, noContent, roleOf, routesAbout } from "../../core/http/routes.ts";
import { errorSchema } from "../../core/http/schemas.ts";

const { forAnyone } = routesAbout("Server");

/** Call it before any route is added. The document is made at its first request, so start-up pays nothing for it. */
export function serveOpenApi(server: FastifyInstance): void {
  const routes: RouteOptions[] = [];
  server.addHook("onRoute", (route) => void (route.method === "HEAD" || routes.push(route)));

  let document: Promise<string> | undefined;
  const route = forAnyone("This document", { response: answerIn("application/json") });
  server.get("/openapi.json", route, async (_request, reply) => {
    document ??= describe(routes);
    return reply.type("application/json").send(await document);
  });
}

/** The generator must be there before the routes are, so it is given copies on a server that never listens. */
async function describe(routes: RouteOptions[]): Promise<string> {
  const { default: swagger } = await import("@fastify/swagger");
  const copy = fastify({ exposeHeadRoutes: false })
    .setValidatorCompiler(() => () => true)
    .setSerializerCompiler(() => String);
  await copy.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Dutyroom", version: "1", description: "`x-role` is the least role that may call a route." },
      components: { securitySchemes: { key: { type: "http", scheme: "bearer" } } },
    },
    transform: jsonSchemaTransform,
    transformObject: (made) => withoutUnusedSchemas(jsonSchemaTransformObject(made)),
  });
  for (const route of routes)
    copy.route({ method: route.method, url: route.url, schema: schemaOf(route), handler() {} });
  await copy.ready();
  return JSON.stringify(copy.swagger());
}

function schemaOf({ method, schema, config }: RouteOptions): FastifySchema {
  const role = roleOf(config);
  const access = { "x-role": role, security: role === "public" ? [] : [{ key: [] }] };
  const answers = schema?.response ?? (method === "DELETE" ? noContent : { "2xx": z.unknown().describe("Accepted") });
  return { ...schema, ...access, response: { ...answers, default: errorSchema } };
}

/** Every named schema is emitted twice, as `Name` and `NameInput`, and few are used both ways. */
function withoutUnusedSchemas<Document extends { paths?: object; components?: { schemas?: object } }>(
  document: Document,
): Document {
  const all: Record<string, unknown> = { ...document.components?.schemas };
  const used: Record<string, unknown> = {};
  const follow = (part: unknown) => {
    for (const [, name = ""] of JSON.stringify(part ?? null).matchAll(/"#\/components\/schemas\/([^"]+)"/g)) {
      if (name in used) continue;
      used[name] = all[name];
      follow(all[name]);
    }
  };
  follow(document.paths);
  return { ...document, components: { ...document.components, schemas: used } };
}
