import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { readable } from "../../../core/redact/cut.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import type { Tool, ToolOutcome } from "../../../core/tools/tool.ts";
import { parseJson } from "../../../core/util/json.ts";
import { clipMiddle } from "../../../core/util/text.ts";

const LONGEST_TEXT = 256 * 1024;
const LONGEST_ERROR = 4000;

function read(block: ContentBlock): { text: string } | { omitted: string } {
  if (block.type === "text") return block;
  if (block.type === "resource_link") return { text: `Link, not opened: ${block.name} ${block.uri}` };
  if (block.type !== "resource") return { omitted: `${block.type} (${block.mimeType})` };
  const { resource } = block;
  return "text" in resource ? { text: `${resource.uri}:\n${resource.text}` } : { omitted: `file ${resource.uri}` };
}

export function outcomeOf(
  result: CallToolResult,
  query: string,
  effect: Tool["effect"],
  redact: Redactor["redact"],
): ToolOutcome {
  const blocks = (result.content ?? []).map(read);
  const texts = blocks.flatMap((block) => ("text" in block ? block.text : []));
  const omitted = blocks.flatMap((block) => ("omitted" in block ? block.omitted : []));
  const structured = result.structuredContent;
  if (structured !== undefined && !texts.some((text) => isDeepStrictEqual(parseJson(text), structured))) {
    texts.push(JSON.stringify(structured));
  }
  const text = readable(texts.join("\n"), redact).trim();
  if (result.isError) {
    return {
      status: "failed",
      reason: `The tool reported an error: ${clipMiddle(text, LONGEST_ERROR) || "no details"}`,
      // The server answered, so it is well, and the protocol does not say whose fault the error is.
      fault: "request",
    };
  }
  if (!text && omitted.length === 0 && effect === "read") return { status: "empty", searched: query };
  const gaps = [
    ...(omitted.length > 0 ? [`Not shown, as it is not text: ${omitted.join(", ")}.`] : []),
    ...(text.length > LONGEST_TEXT ? ["The middle was left out. Narrow the arguments to see it."] : []),
  ];
  const shown = clipMiddle(text, LONGEST_TEXT) || "The tool finished and returned no text.";
  return { status: "ok", evidence: { text: shown, query, partial: gaps.join(" ") || undefined } };
}
