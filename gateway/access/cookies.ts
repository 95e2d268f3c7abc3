import { parse, type SerializeOptions, serialize } from "cookie";
import type { FastifyReply, FastifyRequest } from "fastify";
import { type Clock, SECOND_MS } from "../../core/util/clock.ts";
import { Refusal } from "../../core/util/errors.ts";
import type { Ticket } from "./sign-ins.ts";

export const SIGN_IN_COOKIE = "dutyroom";

export const readCookie = ({ headers }: FastifyRequest, name: string): string | undefined =>
  parse(headers.cookie ?? "")[name];

/** This server as the browser addressed it, perhaps through a proxy that ends TLS. */
export function addressedAs({ headers, host }: FastifyRequest, publicUrl: string | undefined): string {
  const published = publicUrl ? new URL(publicUrl) : undefined;
  if (published?.host === host) return published.origin;
  const isSecure = [headers["x-forwarded-proto"], headers.origin].some((said) => String(said).startsWith("https"));
  return `${isSecure ? "https" : "http"}://${host}`;
}

export function setCookie(reply: FastifyReply, name: string, value: string, origin: string, options: SerializeOptions) {
  const secure = origin.startsWith("https:");
  reply.header("set-cookie", serialize(name, value, { httpOnly: true, path: "/", secure, ...options }));
  reply.header("cache-control", "no-store");
}

/** With no ticket it is removed. Strict costs nothing: a link from a chat opens a page that itself needs no cookie. */
export function setSignInCookie(clock: Clock, reply: FastifyReply, origin: string, ticket?: Ticket): void {
  const maxAge = ticket ? Math.round((ticket.expiresAt.getTime() - clock.now().getTime()) / SECOND_MS) : 0;
  setCookie(reply, SIGN_IN_COOKIE, ticket?.token ?? "", origin, { sameSite: "strict", maxAge });
}

/** SameSite lets in other ports and sibling subdomains, so the browser's word on who asked is checked as well. */
export function demandOwnPage({ headers, host, method }: FastifyRequest, publicUrl: string | undefined): void {
  const { origin, "sec-fetch-site": site } = headers;
  const isOwnOrigin =
    origin === undefined ||
    site === "same-origin" ||
    [`http://${host}`, `https://${host}`, publicUrl && new URL(publicUrl).origin].includes(origin);
  if (!isOwnOrigin) {
    const remedy = "Behind a proxy, pass on the Host header or set public_url under [server].";
    throw new Refusal(403, "foreign_origin", `Only the console's own pages may do this. ${remedy}`);
  }
  if (method !== "GET" && method !== "HEAD" && !headers["x-dutyroom-console"]) {
    const remedy = "A script should send a key as a Bearer token.";
    throw new Refusal(403, "not_the_console", `This needs the header x-dutyroom-console. ${remedy}`);
  }
}
