import type { Dispatcher } from "undici";

export interface PlainRequest {
  method: string;
  headers: Headers;
  body?: string | Uint8Array;
  signal?: AbortSignal | null;
  dispatcher?: Dispatcher;
}

export interface PlainAnswer {
  status: number;
  headers: Headers;
  body: AsyncIterable<Uint8Array>;
}

let undici: typeof import("undici") | undefined;

/**
 * For the calls that every message makes: `fetch` costs five times as much, and leaves garbage that only a full
 * collection frees. It follows no redirect, asks for no compression, and leaves timing out to the signal.
 */
export async function plainRequest(url: string | URL, { headers, ...rest }: PlainRequest): Promise<PlainAnswer> {
  undici ??= await import("undici");
  const answer = await undici.request(url, {
    ...rest,
    headers: { accept: "*/*", "user-agent": "dutyroom", ...Object.fromEntries(headers) },
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  const pairs = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return { status: answer.statusCode, headers: new Headers(pairs), body: answer.body };
}
