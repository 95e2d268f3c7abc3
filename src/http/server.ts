import { fastify, type onRequestAsyncHookHandler } from "fastify";
import { serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import type { Contribution } from "../../core/features/feature.ts";
import { answerErrors, sendError } from "../../core/http/errors.ts";
import type { Server } from "../../core/http/routes.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { nestsTooDeeply, tooDeep } from "../../core/util/json.ts";
import { newTraceId, withTrace } from "../../core/util/log.ts";
import { consoleRoutes } from "./console.ts";
import { serveOpenApi } from "./openapi.ts";
import { dropUnreadAnswers } from "./unread.ts";

const DRAIN_MS = 3 * SECOND_MS;

export interface Listening {
  url: string;
  close(): Promise<void>;
}

/** Adds what a worker does not serve: the features' routes behind their roles, the description of all, and the console. */
export function addApi(server: Server, authorise: onRequestAsyncHookHandler, features: Contribution[]): void {
  serveOpenApi(server);
  server.addHook("onRequest", authorise);
  // Each in a scope of its own, for its hooks.
  for (const { routes } of [...features, { routes: consoleRoutes }]) {
    // Fastify takes a stack trace to name a plugin that has no name.
    const feature = async (own: Server) => routes?.(own);
    if (routes) server.register(feature);
  }
}

export async function serve(
  runtime: Runtime,
  { host, port, max_body_bytes }: { host: string; port: number; max_body_bytes: number },
  addRoutes: (server: Server) => void,
): Promise<Listening> {
  const server = createServer(runtime, max_body_bytes);
  addRoutes(server);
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

function createServer(runtime: Runtime, maxBodyBytes: number): Server {
  const server = fastify({
    bodyLimit: maxBodyBytes,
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
