import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { domainToASCII } from "node:url";
import ipaddr from "ipaddr.js";
import { z } from "zod";

/** Without a port, a rule admits every port. */
export type HostRule = { written: string; port?: number } & (
  | { kind: "name"; name: string }
  | { kind: "wildcard"; suffix: string }
  | { kind: "range"; range: [ipaddr.IPv4 | ipaddr.IPv6, number] }
);

export interface Target {
  /** As `URL.hostname` gives it, or a bare address. */
  host: string;
  port: number;
}

export type Resolver = (name: string) => Promise<string[]>;

/** The rules forbid it, as opposed to the network failing. */
export class HostRefused extends Error {}

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

const systemResolver: Resolver = async (name) => (await lookup(name, { all: true })).map(({ address }) => address);

const bare = (host: string): string => host.toLowerCase().replace(/^\[|\]$|\.$/g, "");

function parseRule(written: string): HostRule | undefined {
  const [, front = written, digits] = /^(\[.*\]|[^:]*):(\d+)$/.exec(written) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (port !== undefined && (port < 1 || port > 65_535)) return undefined;
  const host = bare(front);

  if (isIP(host)) {
    const address = ipaddr.process(host);
    return { written, port, kind: "range", range: [address, address.kind() === "ipv4" ? 32 : 128] };
  }
  if (host.includes("/")) {
    const isRange = isIP(host.slice(0, host.indexOf("/"))) && ipaddr.isValidCIDR(host);
    return isRange ? { written, port, kind: "range", range: ipaddr.parseCIDR(host) } : undefined;
  }
  const name = domainToASCII(host.replace(/^\*\./, ""));
  if (!/^[\w-]+(\.[\w-]+)*$/.test(name) || isIP(name)) return undefined;
  return host.startsWith("*.")
    ? { written, port, kind: "wildcard", suffix: `.${name}` }
    : { written, port, kind: "name", name };
}

/** One entry of a config's list of hosts. */
export const hostRule = z.string().transform((written, context) => {
  const rule = parseRule(written);
  if (rule) return rule;
  context.addIssue(
    'must be a host with no scheme or path, such as "wiki.example.com", "*.example.com:8443" or "10.0.0.0/8"',
  );
  return z.NEVER;
});

function isConfigured(rules: HostRule[], address: string): boolean {
  const parsed = ipaddr.process(address);
  return rules.some(
    (rule) => rule.kind === "range" && rule.range[0].kind() === parsed.kind() && parsed.match(rule.range),
  );
}

function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(GLOBAL_IPV6));
}

/**
 * The addresses at which `target` may be reached. Connect to these and not to the name, whose next lookup may differ.
 * Throws `HostRefused`. An unlisted name is not even looked up, since a DNS query can carry data out.
 */
export async function checkHost(allowed: HostRule[], target: Target, resolve = systemResolver): Promise<string[]> {
  const host = bare(target.host);
  const rules = allowed.filter(({ port }) => port === undefined || port === target.port);
  const unlisted = () => new HostRefused(`${target.host}:${target.port} is not among the allowed hosts.`);

  if (isIP(host)) {
    if (!isConfigured(rules, host)) throw unlisted();
    return [host];
  }
  if (rules.some((rule) => rule.kind === "name" && rule.name === host)) return resolve(host);
  if (!rules.some((rule) => rule.kind === "wildcard" && host.endsWith(rule.suffix))) throw unlisted();

  const addresses = await resolve(host);
  const internal = addresses.find((address) => !isPublic(address) && !isConfigured(rules, address));
  if (internal) {
    throw new HostRefused(
      `${host} resolves to the internal address ${internal}, which a wildcard does not admit. An admin can allow the exact name, or that address range.`,
    );
  }
  return addresses;
}
