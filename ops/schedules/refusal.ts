import type { z } from "zod";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { Worded } from "../../core/util/language.ts";

export const invalid = (say: Worded<string>) => new WordedRefusal(400, "invalid_schedule", say);

export const refusedFor = (problem: string) =>
  invalid((t) => t(`The schedule was not saved: ${problem}`, `定时任务未保存：${problem}`));

export function parsed<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw refusedFor(result.error.issues.map(({ path, message }) => `${String(path[0] ?? "it")} ${message}.`).join(" "));
}
