import type { FastifyRequest } from "fastify";
import { hasRole } from "../../core/chat/roles.ts";
import { roleOf } from "../../core/http/routes.ts";
import { RateLimits, TooFast } from "../../core/net/rate-limits.ts";
import { Refusal } from "../../core/util/errors.ts";
import { bearerToken } from "../../core/util/secrets.ts";
import { demandOwnPage, readCookie, SIGN_IN_COOKIE } from "../../gateway/access/cookies.ts";
import type { Holder } from "../../gateway/access/keys.ts";
import type { Services } from "./api.ts";

/** The routes that the console uses. Everything else needs a key. */
const TAKES_COOKIE = /^\/(api|v1)\//;

/** Who sent a request. The only place that reads credentials; a stream calls it again for as long as it lasts. */
export async function authenticate({ keys, signIns, config }: Services, request: FastifyRequest): Promise<Holder> {
  const key = bearerToken(request.headers.authorization);
  const cookie = !key && TAKES_COOKIE.test(request.routeOptions.url ?? "") && readCookie(request, SIGN_IN_COOKIE);
  if (cookie) {
    demandOwnPage(request, config.server.public_url);
    const holder = await signIns.holderOf(cookie);
    if (holder) return holder;
    throw new Refusal(401, "signed_out", "This sign-in has ended. Sign in again.");
  }
  const holder = key ? await keys.holderOf(key) : undefined;
  if (holder) return holder;
  const problem = key ? "This key is unknown or revoked, or has expired." : "No key was sent.";
  const remedy = "Put an API key in the Authorization header, as a Bearer token.";
  throw new Refusal(401, "invalid_api_key", `${problem} ${remedy}`);
}

/** The hook that stands before every route. */
export function authorise(services: Services) {
  const limits = new RateLimits(services.runtime.clock);
  return async (request: FastifyRequest): Promise<void> => {
    const role = roleOf(request.routeOptions.config);
    if (role === "public" || request.is404) return;
    const { actor, requestsPerMinute } = await authenticate(services, request);
    const waitSeconds = requestsPerMinute ? limits.take(actor.id, requestsPerMinute) : 0;
    if (waitSeconds > 0) {
      const limit = `This key may make ${requestsPerMinute} requests a minute.`;
      throw new TooFast(`${limit} Wait ${waitSeconds} s, or use a key with a higher limit.`, waitSeconds);
    }
    if (!hasRole(actor.role, role)) {
      throw new Refusal(403, "insufficient_role", `This needs a key with the ${role} role; this one is ${actor.role}.`);
    }
    request.actor = actor;
  };
}
