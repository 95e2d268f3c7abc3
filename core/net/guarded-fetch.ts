import { isIP, type LookupFunction } from "node:net";
import { TimedOut, withDeadline } from "../util/abort.ts";
import { formatDuration } from "../util/clock.ts";
import { clip } from "../util/text.ts";
import { readUpTo } from "./bodies.ts";
import { checkHost, HostRefused, type HostRule, type Resolver } from "./hosts.ts";

export interface FetchRequest {
  allowed: HostRule[];
  /** Any of them may be a credential, so none is sent once a redirect has left the first origin. */
  headers?: Record<string, string>;
  /** For everything: lookups, redirects and the body. */
  timeoutMs: number;
  /** Counted after decompression. */
  maxBytes: number;
  signal?: AbortSignal;
  resolve?: Resolver;
}

export interface Fetched {
  /** Where the redirects ended. */
  url: string;
  status: number;
  headers: Record<string, string>;
  body: Buffer;
  /** The body went on past `maxBytes`. */
  truncated: boolean;
}

const MAX_REDIRECTS = 5;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** GET for a URL that a model or foreign text chose. Resolves with any status; throws `HostRefused` for a forbidden URL. */
export async function guardedFetch(url: string, request: FetchRequest): Promise<Fetched> {
  try {
    // A DNS lookup cannot be cancelled, only left behind.
    return await withDeadline(request.timeoutMs, request.signal, (signal) =>
      followRedirects(url, { ...request, signal }),
    );
  } catch (error) {
    request.signal?.throwIfAborted();
    throw error instanceof TimedOut
      ? new Error(`No complete answer came within ${formatDuration(request.timeoutMs)}.`)
      : error;
  }
}

async function followRedirects(start: string, request: FetchRequest): Promise<Fetched> {
  let url = parseUrl(start);
  let { headers } = request;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const fetched = await fetchOnce(url, { ...request, headers });
    const { location } = fetched.headers;
    if (!location || !REDIRECT_STATUSES.includes(fetched.status)) return fetched;
    const next = parseUrl(location, url);
    if (next.origin !== url.origin) headers = undefined;
    url = next;
  }
  throw new Error(`The server redirected more than ${MAX_REDIRECTS} times.`);
}

function parseUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new HostRefused(`${clip(text, 200)} is not an http or https URL.`);
  if (url.username || url.password) throw new HostRefused("A URL may not hold a user name or a password.");
  return url;
}

async function fetchOnce(url: URL, { allowed, headers, maxBytes, signal, resolve }: FetchRequest): Promise<Fetched> {
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  const addresses = await checkHost(allowed, { host: url.hostname, port }, resolve);
  const { Agent, fetch } = await import("undici");
  const dispatcher = new Agent({ connect: { lookup: pinnedTo(addresses), autoSelectFamily: true } });
  try {
    const response = await fetch(url, { dispatcher, headers, signal, redirect: "manual" });
    const body = REDIRECT_STATUSES.includes(response.status) ? null : response.body;
    return {
      url: url.href,
      status: response.status,
      headers: Object.fromEntries(response.headers),
      ...(await readUpTo(maxBytes, body)),
    };
  } finally {
    await dispatcher.destroy();
  }
}

/** With `autoSelectFamily`, Node always asks for the whole list. */
function pinnedTo(addresses: string[]): LookupFunction {
  const answer = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_name, _options, done) => setImmediate(done, null, answer);
}
