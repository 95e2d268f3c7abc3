import { type FastifyInstance, fastify } from "fastify";
import { serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import { z } from "zod";
import { answerErrors, sendError } from "../../core/http/errors.ts";
import type { Server } from "../../core/http/routes.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { nestsTooDeeply, tooDeep } from "../../core/util/json.ts";
import { newTraceId, withTrace } from "../../core/util/log.ts";
import { authorise } from "../../gateway/access/access.ts";
import type { Config } from "../config.ts";
import { acpRoutes } from "./acp/routes.ts";
import type { Services } from "./api.ts";
import { consoleRoutes } from "./console.ts";
import { mcpRoutes } from "./mcp/routes.ts";
import { openAiRoutes } from "./openai/routes.ts";
import { serveOpenApi } from "./openapi.ts";
import { approvalRoutes } from "./routes/approvals.ts";
import { boardRoutes } from "./routes/board.ts";
import { type MetricsServices, serveMetrics } from "./routes/metrics.ts";
import { overviewRoutes } from "./routes/overview.ts";
import { pluginRoutes } from "./routes/plugins.ts";
import { recallRoutes } from "./routes/recall.ts";
import { sessionRoutes } from "./routes/sessions.ts";
import { skillRoutes } from "./routes/skills.ts";
import { toolRoutes } from "./routes/tools.ts";
import { usageRoutes } from "./routes/usage.ts";
import { dropUnreadAnswers } from "./unread.ts";

const ROUTES = [
  overviewRoutes,
  sessionRoutes,
  approvalRoutes,
  usageRoutes,
  toolRoutes,
  recallRoutes,
  skillRoutes,
  boardRoutes,
  pluginRoutes,
  openAiRoutes,
  mcpRoutes,
  acpRoutes,
];
const DRAIN_MS = 3 * SECOND_MS;

export interface Listening {
  url: string;
  close(): Promise<void>;
}

export async function serveApi(services: Services, featureRoutes: ((server: Server) => void)[]): Promise<Listening> {
  const { runtime, config } = services;
  const server = createServer(runtime, config);
  serveOpenApi(server);
  addHealthRoutes(server, services);
  serveMetrics(server, services);
  server.addHook("onRequest", authorise(services.access, runtime.clock));
  for (const routes of [...featureRoutes, consoleRoutes]) await server.register(async (own) => routes(own));
  for (const routes of ROUTES) await server.register(routes, services);
  return listen(server, config.server.host, config.server.port);
}

/** A worker has a port of its own, or none, so that it can share a host and a config with a gateway. */
export async function serveHealth(
  runtime: Runtime,
  services: MetricsServices & Pick<Services, "health">,
): Promise<Listening | undefined> {
  const { config } = services;
  const port = config.worker.health_port;
  if (port === undefined) return undefined;
  const server = createServer(runtime, config);
  addHealthRoutes(server, services);
  serveMetrics(server, services);
  return listen(server, config.server.host, port);
}

function createServer(runtime: Runtime, config: Config): FastifyInstance {
  const server = fastify({
    bodyLimit: config.server.max_body_bytes,
    requestTimeout: 60 * SECOND_MS,
    genReqId: newTraceId,
    frameworkErrors: (error, _request, reply) => sendError(reply as never, 400, "invalid_request", error.message),
  });
  server.setValidatorCompiler(validatorCompiler);
  server.setSerializerCompiler(serializerCompiler);
  answerErrors(server, runtime);
  dropUnreadAnswers(server, runtime);
  const parseJson = server.getDefaultJsonParser("error", "error");
  server.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, body, done) =>
    nestsTooDeeply(body) ? done(tooDeep()) : parseJson(request, body, done),
  );
  // After the body is read, since reading it leaves the asynchronous context.
  server.addHook("preValidation", (request, reply, next) => {
    reply.header("x-trace-id", request.id);
    withTrace(request.id, next);
  });
  return server;
}

function addHealthRoutes(server: FastifyInstance, { health }: Pick<Services, "health">): void {
  const answer = z.object({ status: z.string(), problems: z.array(z.string()).optional() });
  const probe = (summary: string) => ({
    config: { role: "public" as const },
    schema: { summary, tags: ["Server"], response: { 200: answer } },
  });
  server.get("/healthz", probe("Whether the process is alive"), async () => ({ status: "ok" }));
  server.get("/readyz", probe("Whether it can accept work"), async (_request, reply) => {
    const { acceptsWork, problems } = await health();
    if (!acceptsWork) return sendError(reply, 503, "store_unavailable", problems.join(" "));
    return problems.length > 0 ? { status: "degraded", problems } : { status: "ready" };
  });
}

async function listen(server: FastifyInstance, host: string, port: number): Promise<Listening> {
  const url = await server.listen({ host, port }).catch((error) => {
    throw new UsageError(
      `Cannot listen on ${host}:${port} (${describeError(error)}). Choose another host or port in the config.`,
    );
  });
  return {
    url,
    async close() {
      const cutOff = setTimeout(() => server.server.closeAllConnections(), DRAIN_MS);
      await server.close();
      clearTimeout(cutOff);
    },
  };
}
