import { Resolver as DnsClient } from "node:dns/promises";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { checkHost, HostRefused, type HostRule, hostRule, type Resolver } from "../../../core/net/hosts.ts";
import { addressOfUrl, parseAddress } from "../address.ts";
import type { ProbeSettings } from "../config.ts";

/** What one probe may reach, and until when. */
export interface Network {
  allowed: HostRule[];
  resolve?: Resolver;
  timeoutMs: number;
  signal: AbortSignal;
}

/** Naming a target allows its host and port. */
export function allowedBy({ allowed_hosts, targets }: ProbeSettings): HostRule[] {
  const named = Object.values(targets).flatMap(({ http, tcp, certificate }) => [
    http && addressOfUrl(http),
    tcp,
    certificate,
  ]);
  return [...allowed_hosts, ...named.flatMap((address) => hostRule.safeParse(address).data ?? [])];
}

/** A lookup has no port, so a name that is allowed on any may be resolved. */
export function resolvableBy(settings: ProbeSettings): HostRule[] {
  const named = Object.values(settings.targets).flatMap(({ dns }) => hostRule.safeParse(dns).data ?? []);
  return [...allowedBy(settings), ...named].map((rule) => ({ ...rule, port: undefined }));
}

export function resolverUsing(servers: string[], signal: AbortSignal): Resolver | undefined {
  if (servers.length === 0) return undefined;
  return async (name) => {
    const client = new DnsClient();
    client.setServers(servers);
    signal.addEventListener("abort", () => client.cancel());
    const [four, six] = await Promise.allSettled([client.resolve4(name), client.resolve6(name)]);
    if (four.status === "rejected" && six.status === "rejected") throw four.reason;
    return [four, six].flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  };
}

/** Connects to the first of the host's addresses that answers. The socket closes when the network's signal aborts. */
export async function open(address: string, { allowed, resolve, signal }: Network): Promise<Socket> {
  const target = parseAddress(address);
  if (!target) throw new HostRefused(`${address} is not a host and port.`);
  const addresses = await checkHost(allowed, target, resolve);
  signal.throwIfAborted();
  return Promise.any(
    addresses.map(async (host) => {
      const socket = connect({ host, port: target.port, signal }).on("error", () => {});
      await once(socket, "connect");
      return socket;
    }),
  );
}
