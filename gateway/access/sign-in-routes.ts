import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { noContent, routesAbout, type Server } from "../../core/http/routes.ts";
import type { Clock } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import { addressedAs, demandOwnPage, readCookie, SIGN_IN_COOKIE, setSignInCookie } from "./cookies.ts";
import { linkTo, type SignIns } from "./sign-ins.ts";

const { forAnyone, forAdmins } = routesAbout("Console");

const WRONG_KEY = "This key is unknown or revoked, or has expired. An admin can make another.";
const WRONG_LINK = "This link has been used, or has expired. Run `dutyroom console` for another.";

export function signInRoutes(server: Server, signIns: SignIns, clock: Clock, publicUrl?: string): void {
  const onRequest = async (request: FastifyRequest) => demandOwnPage(request, publicUrl);

  const proof = z.union(
    [z.strictObject({ key: z.string().trim() }), z.strictObject({ link: z.string() })],
    "must be an object with either key or link",
  );
  server.post(
    "/auth/sign-in",
    { ...forAnyone("Exchange a key or a link's token for a cookie", { body: proof, response: noContent }), onRequest },
    async (request, reply) => {
      const { body, ip } = request;
      const ticket = await ("key" in body ? signIns.withKey(body.key, ip) : signIns.withLink(body.link, ip));
      if (!ticket) throw new Refusal(401, "sign_in_refused", "key" in body ? WRONG_KEY : WRONG_LINK);
      setSignInCookie(clock, reply, addressedAs(request, publicUrl), ticket);
      return reply.status(204).send();
    },
  );

  server.post(
    "/auth/sign-out",
    { ...forAnyone("End this browser's sign-in", { response: noContent }), onRequest },
    async (request, reply) => {
      await signIns.end(readCookie(request, SIGN_IN_COOKIE) ?? "");
      setSignInCookie(clock, reply, addressedAs(request, publicUrl));
      return reply.status(204).send();
    },
  );

  const link = z.object({ url: z.string(), expiresAt: z.date() });
  server.post(
    "/api/sign-ins/links",
    forAdmins("Make a one-time link that signs in as this key", { response: { 201: link } }),
    async (request, reply) => {
      if (!request.actor.id.startsWith("key:")) {
        throw new Refusal(403, "needs_key", "A link stands for a key. Send an admin's key as a Bearer token.");
      }
      const ticket = await signIns.makeLink(request.actor);
      const url = linkTo(publicUrl ?? addressedAs(request, publicUrl), ticket);
      return reply.status(201).send({ url, expiresAt: ticket.expiresAt });
    },
  );

  server.delete(
    "/api/sign-ins",
    forAdmins("Sign every browser out, and void every link", { response: noContent }),
    async ({ actor }, reply) => {
      await signIns.endAll(actor);
      return reply.status(204).send();
    },
  );
}
