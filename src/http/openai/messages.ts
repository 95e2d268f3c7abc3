import { z } from "zod";
import { isTable } from "../../../core/config/table.ts";
import type { ToolCall, ToolTurn } from "../../../core/sessions/conversation.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { parseShallow } from "../../../core/util/json.ts";
import type { Upload, UploadedTurn } from "../../../gateway/api/start.ts";
import { unsupported } from "./parameters.ts";

const fileSchema = z.looseObject({ filename: z.string().nullish(), file_data: z.string().nullish() });

const partSchema = fileSchema.extend({
  type: z.string(),
  text: z.string().optional(),
  refusal: z.string().optional(),
  image_url: z.union([z.string(), z.looseObject({ url: z.string() })]).nullish(),
  file: fileSchema.optional(),
});

export const contentSchema = z.union([z.string(), z.array(partSchema)], "must be text or a list of parts").nullish();

export const roleSchema = z.enum(["system", "developer", "user", "assistant", "tool"]);

export const messageSchema = z.looseObject({
  role: roleSchema,
  content: contentSchema,
  tool_call_id: z.string().optional(),
  tool_calls: z
    .array(z.looseObject({ id: z.string(), function: z.looseObject({ name: z.string(), arguments: z.string() }) }))
    .nullish(),
});

export type ChatMessage = z.output<typeof messageSchema>;

const invalid = (problem: string) => new Refusal(400, "invalid_request", problem);

function uploadOf(part: z.output<typeof partSchema>): Upload {
  if (!/^(image_url|input_image|file|input_file)$/.test(part.type)) {
    throw unsupported(`A content part of type ${part.type}`, "send text, images or text files.");
  }
  const { filename, file_data } = part.file ?? part;
  const source = typeof part.image_url === "string" ? part.image_url : (part.image_url?.url ?? file_data ?? "");
  const [head] = /^data:[^,]*;base64,/i.exec(source) ?? [];
  if (!head && !file_data) {
    throw unsupported(`${part.type} by address or id`, "nothing is fetched. Send the bytes as a base64 data: URL.");
  }
  const name = filename ?? (file_data ? "file" : "image");
  return { name, bytes: Buffer.from(source.slice(head?.length), "base64") };
}

function contentOf({ content }: ChatMessage): { text: string; uploads: Upload[] } {
  if (!Array.isArray(content)) return { text: content ?? "", uploads: [] };
  const isText = ({ type }: { type: string }) => /^(text|input_text|output_text|refusal)$/.test(type);
  const texts = content.filter(isText).map(({ text, refusal }) => text ?? refusal);
  return { text: texts.join("\n"), uploads: content.filter((part) => !isText(part)).map(uploadOf) };
}

function callOf({ id, function: { name, arguments: json } }: NonNullable<ChatMessage["tool_calls"]>[number]): ToolCall {
  let args: unknown;
  try {
    args = parseShallow(json || "{}");
  } catch {
    // A model's broken arguments come back as the client was given them.
  }
  return isTable(args) ? { id, name, args } : { id, name, args: {}, malformed: json };
}

function addTurn(turns: UploadedTurn[], message: ChatMessage): void {
  const { text, uploads } = contentOf(message);
  if (message.role === "user") return void turns.push({ role: "user", text, uploads });
  if (uploads.length > 0) throw unsupported(`An image or file from the ${message.role}`, "put it in a user message.");
  if (message.role === "assistant") {
    const toolCalls = (message.tool_calls ?? []).map(callOf);
    const last = turns.at(-1);
    // Responses list one turn's text and calls as separate items.
    if (last?.role !== "assistant") return void turns.push({ role: "assistant", text, toolCalls });
    last.text = `${last.text}\n\n${text}`.trim();
    return void last.toolCalls.push(...toolCalls);
  }
  if (message.role !== "tool") return;
  const callId = message.tool_call_id;
  if (!callId) throw invalid("A tool's result has no call id. Give it the id of the call that it answers.");
  const calls = turns.flatMap((turn) => (turn.role === "assistant" ? turn.toolCalls : []));
  const name = calls.findLast(({ id }) => id === callId)?.name ?? "";
  turns.push({ role: "tool", callId, name, text, failed: false });
}

/** Parts what has been answered before from what is new. `isStored`: the calls that results answer may be with us. */
export function readMessages(messages: ChatMessage[], isStored: boolean) {
  const turns: UploadedTurn[] = [];
  for (const message of messages) addTurn(turns, message);
  const instructing = messages.filter(({ role }) => role === "system" || role === "developer");
  const instructions = instructing.map((message) => contentOf(message).text).join("\n\n");
  const history = turns.slice(0, turns.findLastIndex(({ role }) => role === "assistant") + 1);
  const news = turns.slice(history.length);
  const last = news.at(-1);
  if (!last) throw invalid("There is nothing to answer. End with a message from the user, or a tool's result.");
  const stray = news.find((turn): turn is ToolTurn => turn.role === "tool" && !turn.name);
  if (stray && !isStored) throw invalid(`No call has the id ${stray.callId}. Send the call back with its result.`);

  if (last.role === "user") {
    if (!last.text.trim() && !last.uploads?.length) throw invalid("The last message is empty. Ask something in it.");
    return { text: last.text, attachments: last.uploads, client: { instructions, history, leadIn: news.slice(0, -1) } };
  }
  const results = news.filter((turn) => turn.role === "tool");
  const text = results.map(({ callId, text }) => `Result of ${callId}: ${text}`).join("\n\n");
  return { text, client: { instructions, history, leadIn: news.filter(({ role }) => role !== "tool"), results } };
}
