import { z } from "zod";
import { secret, text } from "../../core/config/fields.ts";

const HARMLESS_VARIABLES = ["PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"];

export const identifier = z.string().regex(/^[A-Za-z_]\w*$/, "use only letters, digits and _, and no digit first");

const passedVariable = identifier.refine(
  (name) => !name.toUpperCase().startsWith("DUTYROOM_"),
  "Dutyroom's own variables are never passed to a tool; give the tool a credential of its own under secrets",
);

/** A program and its arguments. `example` is shown to whoever writes them as one line. */
export const commandLike = (example: string) =>
  z
    .array(z.string(), `must be a list, such as ${example}; no shell reads it`)
    .refine(([program]) => Boolean(program), "must start with the program to run");

/** Keys of a table that names a program. */
export const variableKeys = {
  env: z.record(identifier, z.string()).default({}).describe("Variables to set for the command"),
  secrets: z
    .record(identifier, secret(text))
    .default({})
    .describe("Variables to set for the command, whose values are masked everywhere"),
  pass_variables: z.array(passedVariable).default([]).describe("Variables to copy from Dutyroom's environment"),
};

export function environmentOf({ env, secrets, pass_variables }: z.output<z.ZodObject<typeof variableKeys>>) {
  const variables: Record<string, string> = {};
  for (const name of [...HARMLESS_VARIABLES, ...pass_variables]) {
    const value = process.env[name];
    if (value !== undefined) variables[name] = value;
  }
  return { ...variables, ...env, ...secrets };
}
