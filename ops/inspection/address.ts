import type { Target } from "../../core/net/hosts.ts";

const unbracketed = (host: string): string => host.replace(/^\[|\]$/g, "");

/** "db:5432" or "[::1]:5432" */
export function parseAddress(written: string): Target | undefined {
  const [, host, digits] = /^([\w.-]+|\[[\da-f:.]+\]):(\d+)$/i.exec(written) ?? [];
  const port = Number(digits);
  return host && port > 0 && port <= 65_535 ? { host: unbracketed(host), port } : undefined;
}

export function addressOfUrl(written: string): string {
  const { hostname, port, protocol } = new URL(written);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}
