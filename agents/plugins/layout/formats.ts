import { parse } from "yaml";
import { z } from "zod";
import type { Table } from "../../../core/config/table.ts";
import { decodeDocument } from "../../../core/decode.ts";
import { describeError, Refusal } from "../../../core/errors.ts";
import { parseShallow } from "../../../core/json.ts";
import { cleanText, clip, oneLine } from "../../../core/text.ts";

export const badPlugin = (why: string) => new Refusal(400, "bad_plugin", why);

/** A line about something, which is never a reason to refuse it. */
export const blurb = z
  .string()
  .catch("")
  .overwrite((text) => clip(oneLine(cleanText(text)), 1024));

export function parseJson(bytes: Buffer, file: string): unknown {
  try {
    return parseShallow(decodeDocument(bytes, "it"));
  } catch (error) {
    throw badPlugin(`${file} is not valid JSON (${describeError(error)}). Correct it.`);
  }
}

export function shaped<Schema extends z.ZodType>(schema: Schema, value: unknown, file: string): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 3).map(({ path, message }) => [...path, message].join(": "));
  throw badPlugin(`${file} is not as expected (${problems.join("; ")}). Correct it.`);
}

/** Key by key, since published plugins have lines that are not YAML, such as `argument-hint: [from] [to]`. */
export function splitFrontMatter(text: string): { head: Table; body: string } {
  const [, front = "", body = text] = /^\s*---[ \t]*(|\n.*?)\n---[ \t]*(?=\n|$)(.*)$/s.exec(text) ?? [];
  const pairs = [...front.matchAll(/^([\w-]+):(.*(?:\n(?![\w-]+:).*)*)/gm)].map(([pair, key = "", written = ""]) => {
    try {
      return [key, parse(pair, { logLevel: "error" })[key]];
    } catch {
      return [key, written.trim()];
    }
  });
  return { head: Object.fromEntries(pairs), body: body.trim() };
}
