import { z } from "zod";
import { text } from "../../../core/config/fields.ts";
import { patternText } from "../../../core/config/pattern-field.ts";
import { compilePattern } from "../../../core/util/pattern.ts";

const scalar = z.union([z.string(), z.number(), z.boolean()], "must be text, a number, true or false");

const fields = z.strictObject({
  type: z.enum(["string", "integer", "number", "boolean"]).default("string").describe("The kind of value"),
  description: text.optional().describe("What the value means, for the model"),
  enum: z.array(scalar).min(1, "must list at least one value").optional().describe("The only values allowed"),
  pattern: patternText.optional().describe("An RE2 pattern that the whole string must match"),
  minimum: z.number().optional().describe("The least number allowed"),
  maximum: z.number().optional().describe("The greatest number allowed"),
  default: scalar.optional().describe("Used when the model gives no value"),
  required: z.boolean().default(true).describe("When false, an argument whose value is missing is left out"),
});

export type Parameter = z.output<typeof fields>;

export const parameterSchema = fields.superRefine((parameter, context) => {
  const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
  const { type, pattern, minimum = -Infinity, maximum = Infinity } = parameter;
  if (pattern !== undefined && type !== "string") refuse("pattern", 'applies only to type = "string"');
  for (const bound of ["minimum", "maximum"] as const) {
    if (parameter[bound] !== undefined && (type === "string" || type === "boolean")) {
      refuse(bound, 'applies only to type = "integer" or "number"');
    }
  }
  if (minimum > maximum) refuse("minimum", "must not be above maximum");
  if (parameter.enum?.some((value) => !typedValue(parameter).safeParse(value).success)) {
    refuse("enum", `must hold only values of type ${type} that keep this parameter's other rules`);
  }
  if (parameter.default !== undefined && !allowedValue(parameter).safeParse(parameter.default).success) {
    refuse("default", `must be a value of type ${type} that keeps this parameter's own rules`);
  }
});

/** What the model may pass for this parameter. */
export function argumentSchema(parameter: Parameter): z.ZodType {
  const allowed = allowedValue(parameter);
  const value = parameter.description ? allowed.describe(parameter.description) : allowed;
  if (parameter.default !== undefined) return value.default(parameter.default);
  return parameter.required ? value : value.optional();
}

export const isFreeText = (parameter: Parameter): boolean =>
  parameter.type === "string" && !parameter.enum && !parameter.pattern;

const allowedValue = (parameter: Parameter): z.ZodType =>
  parameter.enum ? z.literal(parameter.enum) : typedValue(parameter);

function typedValue({ type, pattern, minimum, maximum }: Parameter): z.ZodType {
  if (type === "boolean") return z.boolean();
  if (type === "string") {
    const string = z.string().refine((value) => !value.includes("\0"), "must not contain a NUL character");
    if (!pattern) return string;
    const whole = `^(?:${pattern})$`;
    return string.refine(compilePattern(pattern).fits, `must match the pattern ${whole}`).meta({ pattern: whole });
  }
  let number = type === "integer" ? z.int() : z.number();
  if (minimum !== undefined) number = number.min(minimum);
  if (maximum !== undefined) number = number.max(maximum);
  return number;
}
