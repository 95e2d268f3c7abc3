import type { FastifyRequest } from "fastify";
import { hasRole } from "../../core/chat/roles.ts";
import { roleOf } from "../../core/http/routes.ts";
import { RateLimits, TooFast } from "../../core/net/rate-limits.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Clock } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { bearerToken } from "../../core/util/secrets.ts";
import { demandOwnPage, readCookie, SIGN_IN_COOKIE } from "./cookies.ts";
import { type Holder, Keys } from "./keys.ts";
import { type AccessSettings, SignIns } from "./sign-ins.ts";

/** The routes that the console uses. Everything else needs a key. */
const TAKES_COOKIE = /^\/(api|v1)\//;

/** The ways to prove who one is to the HTTP server. */
export interface Access {
  keys: Keys;
  signIns: SignIns;
  /** Who sent a request. The only place that reads credentials; a stream calls it again for as long as it lasts. */
  authenticate(request: FastifyRequest): Promise<Holder>;
}

export function openAccess(runtime: Runtime, settings: AccessSettings): Access {
  const keys = new Keys(runtime, settings.adminToken);
  const signIns = new SignIns(runtime, keys, settings);
  return {
    keys,
    signIns,
    authenticate: (request) => holderOf(request, keys, signIns, settings.config.server.public_url),
  };
}

async function holderOf(request: FastifyRequest, keys: Keys, signIns: SignIns, publicUrl?: string): Promise<Holder> {
  const key = bearerToken(request.headers.authorization);
  const cookie = !key && TAKES_COOKIE.test(request.routeOptions.url ?? "") && readCookie(request, SIGN_IN_COOKIE);
  if (cookie) {
    demandOwnPage(request, publicUrl);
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
export function authorise({ authenticate }: Access, clock: Clock) {
  const limits = new RateLimits(clock);
  return async (request: FastifyRequest): Promise<void> => {
    const role = roleOf(request.routeOptions.config);
    if (role === "public" || request.is404) return;
    const { actor, requestsPerMinute } = await authenticate(request);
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
