import { z } from "zod";
import { blurbOf } from "../../../../core/files/front-matter.ts";
import { decodeDocument } from "../../../../core/util/decode.ts";
import { describeError, Refusal } from "../../../../core/util/errors.ts";
import { parseShallow } from "../../../../core/util/json.ts";

export const badPlugin = (why: string) => new Refusal(400, "bad_plugin", why);

export const blurb = z.string().catch("").overwrite(blurbOf);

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
