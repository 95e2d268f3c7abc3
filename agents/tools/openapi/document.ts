import { readFile } from "node:fs/promises";
import { isTable, type Table } from "../../../core/config/table.ts";
import { decodeDocument } from "../../../core/util/decode.ts";
import type { ApiSettings } from "./config.ts";
import { describeStatus, send } from "./http.ts";

const MAX_DOCUMENT_MB = 20;

export async function readDocument(api: ApiSettings): Promise<Table> {
  return parseDocument(await (api.document_file ? readFile(api.document_file) : fetchDocument(api)));
}

async function fetchDocument({ document_url: url = "", base_url, headers, timeout }: ApiSettings): Promise<Buffer> {
  const isSameOrigin = new URL(url).origin === new URL(base_url).origin;
  const init = { headers: isSameOrigin ? headers : {}, signal: AbortSignal.timeout(timeout) };
  const { status, body, truncated } = await send(url, init, MAX_DOCUMENT_MB * 2 ** 20);
  if (status !== 200) throw new Error(`document_url answered ${describeStatus(status)}`);
  if (truncated) throw new Error(`the document is larger than ${MAX_DOCUMENT_MB} MB`);
  return body;
}

async function parseText(text: string): Promise<unknown> {
  try {
    // YAML reads JSON too, but many times slower.
    return JSON.parse(text);
  } catch {
    const { parse } = await import("yaml");
    return parse(text, { merge: true, logLevel: "error" });
  }
}

async function parseDocument(bytes: Buffer): Promise<Table> {
  const text = decodeDocument(bytes, "the document");
  if (/^\s*</.test(text)) throw new Error("the document is a web page; use the JSON or YAML that the page loads");
  const document = await parseText(text).catch((cause) => {
    throw new Error("the document is neither valid JSON nor valid YAML", { cause });
  });
  if (!isTable(document) || !/^[23](\.|$)/.test(String(document.openapi ?? document.swagger))) {
    throw new Error('the document is not OpenAPI 3 or Swagger 2.0: it has no such "openapi" or "swagger" version');
  }
  if (!isTable(document.paths)) throw new Error('the document has no "paths"');
  return document;
}
