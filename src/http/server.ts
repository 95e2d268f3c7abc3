import { type FastifyInstance, fastify, type onRequestAsyncHookHandler } from "fastify";
import { serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import { answerErrors, sendError } from "../../core/http/errors.ts";
import type { Server } from "../../core/http/routes.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { nestsTooDeeply, tooDeep } from "../../core/util/json.ts";
import { newTraceId, withTrace } from "../../core/util/log.ts";
import { consoleRoutes } from "./console.ts";
import { dropUnreadAnswers } from "./unread.ts";

const DRAIN_MS = 3 * SECOND_MS;

export interface Listening {
  url: string;
  close(): Promise<void>;
}

/** Adds to a server what only a gateway has: the features' routes behind their roles, and the console. */
export function addApi(server: Server, authorise: onRequestAsyncHookHandler, routes: ((own: Server) => void)[]): void {
  server.addHook("onRequest", authorise);
  // Each in a scope of its own, for its hooks.
  for (const add of [...routes, consoleRoutes]) server.register(async (own: Server) => add(own));
}

export function createServer(runtime: Runtime, maxBodyBytes: number): Server {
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

export async function listen(server: FastifyInstance, host: string, port: number): Promise<Listening> {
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
