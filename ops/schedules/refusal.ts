import type { z } from "zod";
import { Refusal } from "../../core/util/errors.ts";
import { inLanguage, type Worded } from "../../core/util/language.ts";

/** Thrown before anything is changed, so a command can answer with it and still commit. */
export class ScheduleRefusal extends Refusal {
  readonly say: Worded<string>;

  constructor(status: 400 | 403 | 404 | 409, code: string, say: Worded<string>) {
    super(status, code, say(inLanguage("en")));
    this.say = say;
  }
}

export const invalid = (say: Worded<string>) => new ScheduleRefusal(400, "invalid_schedule", say);

export const refusedFor = (problem: string) =>
  invalid((t) => t(`The schedule was not saved: ${problem}`, `定时任务未保存：${problem}`));

export function parsed<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw refusedFor(result.error.issues.map(({ path, message }) => `${String(path[0] ?? "it")} ${message}.`).join(" "));
}
