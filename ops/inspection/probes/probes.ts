import { once } from "node:events";
import { isIP } from "node:net";
import { connect } from "node:tls";
import type { z } from "zod";
import { guardedFetch } from "../../../core/net/guarded-fetch.ts";
import { checkHost, type HostRule } from "../../../core/net/hosts.ts";
import type { Sign, SignKind } from "../../../core/tools/signs.ts";
import { describeExpiry, expirySign } from "../../sources/toolkit/expiry.ts";
import { addressOfUrl, parseAddress } from "../address.ts";
import { address, hostName, type ProbeSettings, type ProbeTarget, probedUrl } from "../config.ts";
import { allowedBy, type Network, open, resolvableBy } from "./network.ts";

/** What a probe saw, or what is wrong. */
export type Sighting = string | Omit<Sign, "service" | "instance">;

export interface Probe {
  name: string;
  description: string;
  examines: SignKind;
  target: z.ZodType<string>;
  /** What it probes of a configured target. */
  pick(target: ProbeTarget): string | undefined;
  rules(settings: ProbeSettings): HostRule[];
  /** Throws when there is no answer. */
  look(target: string, network: Network, now: Date): Promise<Sighting>;
}

/** A server that asks who is calling is up. */
const ASKS_FOR_LOGIN = [401, 403];

const http: Probe = {
  name: "probe_http",
  description: "Gets a URL and reports its status and how long it took.",
  examines: "down",
  target: probedUrl.describe("A URL"),
  pick: ({ http }) => http,
  rules: allowedBy,
  async look(url, network) {
    const { status } = await guardedFetch(url, { ...network, maxBytes: 0 });
    if (status < 400 || ASKS_FOR_LOGIN.includes(status)) return `HTTP ${status}`;
    // An error may be passed on from further down, so it counts for less than silence.
    return {
      kind: "down",
      strength: status >= 500 ? 0.6 : 0.4,
      says: { en: `answers HTTP ${status}`, zh: `返回 HTTP ${status}` },
    };
  },
};

const tcp: Probe = {
  name: "probe_tcp",
  description: "Checks that a port accepts connections.",
  examines: "down",
  target: address.describe("host:port"),
  pick: ({ tcp }) => tcp,
  rules: allowedBy,
  look: async (target, network) => `connected to ${(await open(target, network)).remoteAddress}`,
};

const dns: Probe = {
  name: "probe_dns",
  description: "Resolves a name to its addresses.",
  examines: "down",
  target: hostName.describe("A host name"),
  pick: ({ dns }) => dns,
  rules: resolvableBy,
  look: async (host, { allowed, resolve }) =>
    `resolves to ${(await checkHost(allowed, { host, port: 0 }, resolve)).join(", ")}`,
};

const certificate: Probe = {
  name: "probe_certificate",
  description: "Checks the expiry, name and issuer of a server's TLS certificate.",
  examines: "certificate",
  target: address.describe("host:port"),
  pick: ({ certificate, http }) => certificate ?? (http && /^https/i.test(http) ? addressOfUrl(http) : undefined),
  rules: allowedBy,
  async look(target, network, now) {
    const host = parseAddress(target)?.host ?? "";
    const socket = await open(target, network);
    // A bad certificate is what this looks for, so the handshake goes on. Nothing is sent after it.
    const secured = connect({ socket, host, servername: isIP(host) ? undefined : host, rejectUnauthorized: false });
    secured.on("error", () => {});
    await once(secured, "secureConnect", { signal: network.signal });
    const served = { service: host, instance: target, expiresAt: new Date(secured.getPeerCertificate().valid_to) };
    const [expiry, says] = [expirySign(served, now), describeExpiry(served, now)];
    if (secured.authorized || expiry?.since) return expiry ?? `trusted, and ${says.en}`;
    const why = String(secured.authorizationError);
    return {
      kind: "certificate",
      strength: Math.max(0.7, expiry?.strength ?? 0),
      says: { en: `not trusted (${why}); ${says.en}`, zh: `证书不受信任（${why}）；${says.zh}` },
    };
  },
};

export const PROBES = [http, tcp, dns, certificate];
