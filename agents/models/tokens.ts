import { z } from "zod";
import type { Turn } from "../../core/sessions/conversation.ts";
import { oncePer } from "../../core/util/collections.ts";
import type { ModelRequest } from "./model.ts";

const ASCII_CHARACTERS_PER_TOKEN = 3.5;
const TOKENS_PER_TURN = 4;
const TOKENS_PER_TOOL = 10;
const TOKENS_PER_IMAGE = 1200;
/** Hangul, CJK, kana, full-width forms and emoji all lie above this, and cost about a token for each UTF-16 unit. */
const FIRST_WIDE_CHARACTER = 0x1100;

/** A count as a vendor reports it. The bound is far above any model's window, and keeps sums within their columns. */
export const tokenCount = z.int().min(0).max(50_000_000);

/** A guess made without any vendor's tokenizer. It errs high for prose, and low for tables of numbers. */
export function estimateTokens(input: string | Turn[] | ModelRequest): number {
  if (typeof input === "string") return tokensInText(input);
  if (Array.isArray(input)) return input.reduce((total, turn) => total + TOKENS_PER_TURN + tokensInTurn(turn), 0);
  const inTools = input.tools.reduce((total, tool) => total + tokensInTool(tool), 0);
  return tokensInText(input.system) + inTools + estimateTokens(input.turns);
}

/** The same schemas go with every request, and are most of a short one. */
const tokensInSchema = oncePer((schema: object) => tokensInJson([schema]));

const tokensInTool = ({ name, description, jsonSchema }: ModelRequest["tools"][number]): number =>
  TOKENS_PER_TOOL + tokensInText(name) + tokensInText(description) + tokensInSchema(jsonSchema);

function tokensInText(text: string): number {
  const isAscii = Buffer.byteLength(text) === text.length;
  if (isAscii) return Math.ceil(text.length / ASCII_CHARACTERS_PER_TOKEN);
  let ascii = 0;
  let others = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < 0x80) ascii++;
    else others += code < FIRST_WIDE_CHARACTER ? 0.5 : 1;
  }
  return Math.ceil(ascii / ASCII_CHARACTERS_PER_TOKEN + others);
}

const tokensInJson = (items: unknown[]) => (items.length > 0 ? tokensInText(JSON.stringify(items)) : 0);

function tokensInTurn(turn: Turn): number {
  const text = tokensInText(turn.text);
  if (turn.role === "user") return text + (turn.images?.length ?? 0) * TOKENS_PER_IMAGE;
  if (turn.role === "tool") return text;
  return text + tokensInJson(turn.toolCalls.map((call) => [call.name, call.args]));
}
