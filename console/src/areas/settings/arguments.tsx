import type { Tool } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Field, Select } from "../../ui/fields.tsx";

/** As much of JSON Schema as chooses a control. The server judges the rest. */
interface Schema {
  type?: unknown;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  format?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

interface Parameter {
  name: string;
  schema: Schema;
  isRequired: boolean;
}

/** No schema says which strings are long, but their names do. */
const LONG_TEXT = /^(query|sql|code|command|content|body|(\w+_)?text)$/;

export function parametersOf(tool: Tool): Parameter[] {
  const { properties = {}, required = [] }: Schema = tool.parameters;
  return Object.entries(properties)
    .map(([name, schema]) => ({ name, schema, isRequired: required.includes(name) && schema.default === undefined }))
    .sort((a, b) => Number(b.isRequired) - Number(a.isRequired));
}

const choicesOf = (schema: Schema) => schema.enum ?? (schema.type === "boolean" ? [true, false] : undefined);
const written = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

function kindOf({ type, items }: Schema) {
  if (type === "string") return "text";
  if (type === "number" || type === "integer") return "number";
  return type === "array" && items?.type === "string" ? "lines" : "json";
}

export function ArgumentField({ name, schema, isRequired }: Parameter) {
  const label = isRequired ? name : t(`${name} (optional)`, `${name}（可选）`);
  const choices = choicesOf(schema)?.map(written);
  const fallback = written(schema.default);
  if (choices) {
    const unchosen = fallback ? t(`Default: ${fallback}`, `默认：${fallback}`) : "";
    return (
      <div className="space-y-1">
        <Select
          name={name}
          label={label}
          required={isRequired}
          options={[["", unchosen], ...choices.map((choice): [string, string] => [choice, choice])]}
        />
        <p className="text-xs text-muted">{schema.description}</p>
      </div>
    );
  }
  const kind = kindOf(schema);
  const form = {
    text: schema.format === "date-time" && t("Such as 2026-03-01T09:00:00Z", "例如 2026-03-01T09:00:00Z"),
    number: t("A number", "数字"),
    lines: t("One on each line", "每行一项"),
    json: "JSON",
  }[kind];
  return (
    <Field
      {...{ name, label, isRequired }}
      mono
      autoComplete="off"
      spellCheck="false"
      placeholder={fallback}
      hint={[schema.description, form].filter(Boolean).join(" · ")}
      rows={kind === "lines" || kind === "json" || LONG_TEXT.test(name) ? 3 : undefined}
    />
  );
}

function parse({ name, schema }: Parameter, typed: string): unknown {
  const choices = choicesOf(schema);
  if (choices) return choices.find((choice) => written(choice) === typed);
  switch (kindOf(schema)) {
    case "text":
      return typed;
    case "lines":
      return typed.split("\n").flatMap((line) => line.trim() || []);
    case "number":
      if (typed.trim() && Number.isFinite(Number(typed))) return Number(typed);
      throw new Error(t(`${name} must be a number.`, `${name} 必须是数字。`));
    case "json":
      try {
        return JSON.parse(typed);
      } catch {
        throw new Error(t(`${name} must be JSON. Put text in double quotes.`, `${name} 必须是 JSON，文本请加双引号。`));
      }
  }
}

/** A field that was left empty is left out, so that the tool's default applies. */
export const argumentsFrom = (parameters: Parameter[], value: (name: string) => string) =>
  Object.fromEntries(
    parameters.filter(({ name }) => value(name)).map((one) => [one.name, parse(one, value(one.name))]),
  );
