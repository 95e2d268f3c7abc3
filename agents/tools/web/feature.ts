import { z } from "zod";
import { type ConfigOf, duration } from "../../../core/config/fields.ts";
import { type Contribution, defineFeature } from "../../../core/features/feature.ts";
import { type Fetched, guardedFetch } from "../../../core/net/guarded-fetch.ts";
import { HostRefused, hostRule } from "../../../core/net/hosts.ts";
import { MARGIN_BYTES, readableStart } from "../../../core/redact/cut.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import { defineTool, faultOfStatus, type Tool, type ToolOutcome } from "../../../core/tools/tool.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import { decodeText } from "../../../core/util/decode.ts";
import { clip } from "../../../core/util/text.ts";

const webSections = {
  web: z
    .strictObject({
      allowed_hosts: z
        .array(hostRule)
        .default([])
        .describe("Names, *.wildcards, addresses or CIDR ranges, with optional :port; without any, no fetch_url"),
      timeout: duration.prefault("20s").describe("For one fetch, redirects included"),
      max_kb: z.int().positive().default(1024).describe("Read from one page, after decompression"),
    })
    .prefault({}),
};

export const webFeature = defineFeature({
  config: webSections,
  open: (_runtime, config: ConfigOf<typeof webSections>): Contribution => ({ tools: webTools(config) }),
});

function webTools({ web }: ConfigOf<typeof webSections>): Tool[] {
  if (web.allowed_hosts.length === 0) return [];
  const hosts = web.allowed_hosts.map(({ written }) => written).join(", ");
  const maxBytes = web.max_kb * 1024;
  const limits = { allowed: web.allowed_hosts, timeoutMs: web.timeout, maxBytes: maxBytes + MARGIN_BYTES };
  return [
    defineTool({
      name: "fetch_url",
      description: `Fetches a web page or an API's answer with GET, as text. Only these hosts are allowed: ${hosts}`,
      effect: "read",
      parameters: z.strictObject({ url: z.string().max(4000).describe("Starts with http:// or https://") }),
      timeoutMs: web.timeout + SECOND_MS,
      async run({ url }, { signal, redact }) {
        try {
          return toOutcome(await guardedFetch(url, { ...limits, signal }), maxBytes, redact);
        } catch (error) {
          if (error instanceof HostRefused) return { status: "refused", reason: error.message };
          throw error;
        }
      },
    }),
  ];
}

async function toOutcome(
  { url, status, headers, body, truncated }: Fetched,
  maxBytes: number,
  redact: Redactor["redact"],
): Promise<ToolOutcome> {
  const type = headers["content-type"]?.toLowerCase() ?? "text/plain";
  if (!/^text\/|json|xml|yaml|javascript/.test(type)) {
    return {
      status: "failed",
      reason: `${url} answered ${status} with ${clip(type, 100)}, which is not text.`,
      fault: status < 500 ? "request" : undefined,
    };
  }
  const decoded = decodeText(body, /charset="?([\w-]+)/.exec(type)?.[1]);
  const words = type.includes("html") ? await (await import("./html.ts")).textOfPage({ html: decoded }) : decoded;
  const read = { text: words, omittedBytes: Number(truncated) };
  const { text, omittedBytes } = readableStart(read, redact, maxBytes);
  if (status >= 300)
    return {
      status: "failed",
      reason: `${url} answered ${status}. ${clip(text, 500)}`,
      fault: faultOfStatus(status),
    };
  if (!text && !truncated) return { status: "empty", searched: `${url} answered ${status} with no text.` };
  const partial = omittedBytes > 0 ? `Only the first ${maxBytes} bytes were read.` : undefined;
  return { status: "ok", evidence: { text, query: `GET ${url}`, partial } };
}
