import querystring from "node:querystring";
import { z } from "zod";
import { baseUrl, duration, secret, text } from "../../core/config/fields.ts";
import { withTimeout } from "../../core/util/abort.ts";
import { decodeText } from "../../core/util/decode.ts";
import { sourceFields } from "./settings.ts";

const headerName = z.string().regex(/^[\w-]+$/, "use only letters, digits, _ and - in a header's name");
// Checked here because fetch quotes a bad value, secret or not, in its error.
const headerValue = z.string().regex(/^[ -~]+\s*$/, "must be one line of ASCII text");

export const MAX_REPLY_MIB = 16;

/** Beyond the year 9999 a time in a reply is no real one, and could not be printed or stored. */
export const LATEST_MS = Date.UTC(9999, 11, 31);
export const epochMs = z.number().min(0).max(LATEST_MS);

/** The keys of every source that is reached over HTTP. Check the table with `checkCredentials`. */
export const httpFields = {
  url: baseUrl.describe("The address that its /api is found under"),
  token: secret(headerValue).optional().describe("A bearer token"),
  username: text.optional().describe("For basic authentication"),
  password: secret(text).optional().describe("For basic authentication"),
  headers: z.record(headerName, headerValue).default({}).describe("Sent with each request, such as X-Scope-OrgID"),
  secret_headers: z
    .record(headerName, secret(headerValue))
    .default({})
    .describe("Headers whose values are masked everywhere"),
  timeout: duration.prefault("20s").describe("How long one request may take"),
  ...sourceFields,
};

export type HttpSettings = z.output<z.ZodObject<typeof httpFields>>;

export function checkCredentials({ url, token, username, password }: HttpSettings, context: z.RefinementCtx): void {
  if (token && username)
    context.addIssue({ code: "custom", path: ["token"], message: "use either token, or username with password" });
  if (password && !username && !url.includes("@"))
    context.addIssue({ code: "custom", path: ["username"], message: "is needed beside password" });
}

/** Sends the source's credentials as headers, so that no error quotes them. */
export function fetchFrom(
  source: HttpSettings,
  path: string,
  { json, ...init }: RequestInit & { json?: unknown },
): Promise<Response> {
  const base = new URL(source.url);
  const url = new URL(`${base.origin}${base.pathname.replace(/\/$/, "")}${path}`);
  for (const [name, value] of base.searchParams) url.searchParams.append(name, value);
  const headers = headersFor(source, base);
  if (json) headers.set("content-type", "application/json");
  // A redirect is mostly to a login page, and would carry the configured headers there.
  return fetch(url, { body: JSON.stringify(json), ...init, headers, redirect: "manual" });
}

function headersFor(source: HttpSettings, base: URL): Headers {
  const headers = new Headers({ ...source.headers, ...source.secret_headers });
  // Unlike decodeURIComponent, this lets a bare % in a password through.
  const username = source.username ?? querystring.unescape(base.username);
  const password = source.password ?? querystring.unescape(base.password);
  if (source.token) headers.set("authorization", `Bearer ${source.token}`);
  else if (username || password) {
    headers.set("authorization", `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`);
  }
  return headers;
}

/** One request and its whole reply, within `timeoutMs`. The body is undefined when it is over the limit. */
export function readReply(
  timeoutMs: number,
  caller: AbortSignal | undefined,
  send: (signal: AbortSignal) => Promise<Response>,
) {
  return withTimeout(timeoutMs, caller, async (signal) => {
    const response = await send(signal);
    return { status: response.status, body: await readCapped(response) };
  });
}

async function readCapped(response: Response): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_MIB * 2 ** 20) return undefined;
    chunks.push(chunk);
  }
  // JSON is UTF-8 by definition, whereas a pod's log is whatever its program wrote.
  return decodeText(
    Buffer.concat(chunks),
    response.headers.get("content-type")?.includes("json") ? "utf-8" : undefined,
  );
}
