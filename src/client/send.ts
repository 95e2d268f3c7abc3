import type { IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import { formatDuration, MINUTE_MS } from "../../core/util/clock.ts";

export interface ServerCard {
  url: string;
  key: string;
}

export interface Sending {
  /** Makes it a POST. */
  body?: object;
  signal?: AbortSignal;
  /** How long the server may say nothing. Default: five minutes. 0 is for ever. */
  silenceMs?: number;
}

/**
 * Not with `fetch`, which takes as long to load as all the rest of a command. Newer Nodes load it for an `import` of
 * their HTTP client too, hence the `require`.
 */
export function send({ url, key }: ServerCard, path: string, sending: Sending = {}): Promise<IncomingMessage> {
  const { body, signal, silenceMs = 5 * MINUTE_MS } = sending;
  const http: typeof import("node:http") = createRequire(import.meta.url)(/^https:/i.test(url) ? "https" : "http");
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  // A connection that is kept would be found closed after the server's restart.
  const options = { method: body ? "POST" : "GET", headers, signal, timeout: silenceMs, agent: false };
  return new Promise((resolve, reject) => {
    const request = http.request(`${url}${path}`, options, resolve).on("error", reject);
    request.on("timeout", () => request.destroy(new Error(`It said nothing for ${formatDuration(silenceMs)}`)));
    request.end(body && JSON.stringify(body));
  });
}
