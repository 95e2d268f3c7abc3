import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import { byName, listOf, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import type { AccessConfig } from "./config.ts";
import { addressedAs, readCookie, setCookie, setSignInCookie } from "./cookies.ts";
import type { SignIns } from "./sign-ins.ts";

const { forAnyone } = routesAbout("Console");
const CHALLENGE_COOKIE = "dutyroom_oidc";
const CHALLENGE_SECONDS = 600;

/** A path here, in the characters of a URL. Browsers read `//` and `/\` as the start of another site's name. */
const localPath = z
  .string()
  .regex(/^\/(?![/\\])[!-~]{0,1000}$/)
  .catch("/");

const loadClient = () => import("./oidc.ts");

/** The page has the words for each, so nothing that a provider or an address says is shown as Dutyroom's own. */
const turnBack = (reply: FastifyReply, problem: "unreachable" | "expired" | "failed" | "no_role") =>
  reply.redirect(`/sign-in?problem=${problem}`);

export function oidcRoutes(server: Server, runtime: Runtime, config: AccessConfig, signIns: SignIns): void {
  const { public_url } = config.server;
  const callbackOf = (request: FastifyRequest, id: string) =>
    `${public_url ?? addressedAs(request, public_url)}/auth/oidc/${id}/callback`;

  function providerNamed(id: string) {
    const settings = Object.hasOwn(config.oidc, id) && config.oidc[id];
    if (settings) return settings;
    throw new Refusal(404, "no_such_provider", `There is no enabled [oidc.${id}] table in the config.`);
  }

  function keepChallenge(reply: FastifyReply, id: string, value: string, maxAge: number) {
    const options = { path: `/auth/oidc/${id}`, sameSite: "lax", maxAge } as const;
    setCookie(reply, CHALLENGE_COOKIE, value, callbackOf(reply.request, id), options);
  }

  const providers = listOf(z.object({ label: z.string(), url: z.string().describe("Where signing in begins") }));
  server.get("/auth/oidc", forAnyone("List the single sign-on providers", { response: { 200: providers } }), async () =>
    whole(
      Object.entries(config.oidc).map(([id, { label = id }]) => ({
        label,
        url: `${public_url ?? ""}/auth/oidc/${id}`,
      })),
    ),
  );

  const querystring = z.object({ next: z.string().optional().describe("The console's page to open afterwards") });
  server.get(
    "/auth/oidc/:id",
    forAnyone("Go to a provider to sign in", { params: byName, querystring }),
    async (request, reply) => {
      const { id } = request.params;
      const settings = providerNamed(id);
      try {
        const { url, challenge } = await (await loadClient()).beginSignIn(settings, callbackOf(request, id));
        const kept = new URLSearchParams({ ...challenge, next: localPath.parse(request.query.next) });
        keepChallenge(reply, id, String(kept), CHALLENGE_SECONDS);
        return reply.redirect(url.href);
      } catch (err) {
        runtime.log.warn({ err, provider: id }, "Could not read a sign-on provider's metadata; check its issuer");
        return turnBack(reply, "unreachable");
      }
    },
  );

  server.get(
    "/auth/oidc/:id/callback",
    forAnyone("Where a provider sends the browser back", { params: byName }),
    async (request, reply) => {
      const { id } = request.params;
      const settings = providerNamed(id);
      const kept = Object.fromEntries(new URLSearchParams(readCookie(request, CHALLENGE_COOKIE)));
      const { verifier, state, nonce, next } = kept;
      keepChallenge(reply, id, "", 0);
      if (!verifier || !state || !nonce) return turnBack(reply, "expired");

      const { finishSignIn, actorFrom, groupsIn } = await loadClient();
      const returnedTo = new URL(request.url.replace(/^[^?]*/, ""), callbackOf(request, id));
      const claims = await finishSignIn(settings, returnedTo, { verifier, state, nonce }).catch((err) =>
        runtime.log.warn({ err, provider: id, providerSaid: err.error }, "A single sign-on failed"),
      );
      if (!claims) return turnBack(reply, "failed");

      const actor = actorFrom(claims, id, settings, runtime.directory);
      if (actor.role === "none") {
        const details = { provider: id, groups: groupsIn(claims, settings), address: request.ip };
        await transact(runtime, (tx) => audit(tx, { actor, action: "console.sign_in_refused", details }));
        return turnBack(reply, "no_role");
      }
      setSignInCookie(runtime.clock, reply, returnedTo.origin, await signIns.withProvider(id, actor, request.ip));
      return reply.redirect(localPath.parse(next));
    },
  );
}
