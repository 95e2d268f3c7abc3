import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { mayPass } from "../db/unavailable.ts";
import { TooFast } from "../net/rate-limits.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Refusal } from "../util/errors.ts";

const TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
};

export function sendError(reply: FastifyReply, status: number, code: string, message: string): FastifyReply {
  const type = TYPES[status] ?? (status >= 500 ? "server_error" : "invalid_request_error");
  return reply.status(status).type("application/json").send({ error: { message, type, code } });
}

export function answerErrors(server: FastifyInstance, { log, redact }: Runtime): void {
  server.setNotFoundHandler(({ method, url }, reply) =>
    sendError(reply, 404, "no_such_route", `There is no route ${method} ${url.split("?")[0]}.`),
  );
  server.setErrorHandler((err: FastifyError, request, reply) => {
    const route = request.routeOptions.url;
    const refusal = asRefusal(err, request);
    if (refusal) {
      if (refusal instanceof TooFast) reply.header("retry-after", refusal.waitSeconds);
      log.warn({ err: refusal.message, route, status: refusal.status }, "Refused a request");
      return sendError(reply, refusal.status, refusal.code, redact(refusal.message));
    }
    log.error({ err, route }, "A request failed");
    // Senders such as Alertmanager retry a 5xx and drop a 429.
    return mayPass(err)
      ? sendError(
          reply.header("retry-after", 2),
          503,
          "store_unavailable",
          "The database is unavailable. Send this again shortly.",
        )
      : sendError(reply, 500, "internal_error", `Something went wrong here. The log has it under trace ${request.id}.`);
  });
}

function asRefusal(error: FastifyError, request: FastifyRequest) {
  if (error instanceof Refusal) return error;
  const { statusCode: status = 500, message } = error;
  if (status === 413) {
    const key = request.url.startsWith("/alerts/") ? "max_alert_body_bytes" : "max_body_bytes";
    const limit = `The body is over ${request.routeOptions.bodyLimit} bytes.`;
    return { status, code: "body_too_large", message: `${limit} Send less, or raise ${key} under [server].` };
  }
  if (status === 415) return { status, code: "not_json", message: "Send JSON, with Content-Type: application/json." };
  return status >= 400 && status < 500 ? { status, code: "invalid_request", message } : undefined;
}
