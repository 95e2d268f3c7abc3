import { runInNewContext } from "node:vm";
import { SECOND_MS } from "./clock.ts";
import { BadPattern, compilePattern, tryPattern } from "./pattern.ts";

/** The formats that are checked. Any other is only a description. */
export const CHECKED_FORMATS = [
  "date-time",
  "date",
  "time",
  "duration",
  "email",
  "uri",
  "uuid",
  "ipv4",
  "ipv6",
] as const;

/** Says what is wrong with a value, if anything. */
export type SchemaCheck = (value: unknown) => string | undefined;

export const isSchemaPattern = (source: string): boolean =>
  !(tryPattern(source, { ofSchema: true }) instanceof BadPattern);

/** Ajv tells its patterns apart by `toString`, and needs `code` only to write validators to files. */
const regExp = Object.assign(
  (source: string) => ({ test: compilePattern(source, { ofSchema: true }).occursIn, toString: () => source }),
  { code: "re2" },
);

const OPTIONS = {
  strict: false,
  meta: false,
  validateSchema: false,
  allErrors: true,
  logger: false,
  code: { regExp },
} as const;

/** zod writes a pattern with lookaheads beside formats such as `email`, and the format then does the checking. */
function withoutRestatedFormats(this: { format?: unknown }, key: string, value: unknown): unknown {
  const restates =
    key === "pattern" && typeof value === "string" && CHECKED_FORMATS.some((name) => name === this.format);
  return restates && !isSchemaPattern(value) ? undefined : value;
}

/** References among alternatives can multiply the work without end, and a script's timeout is what can interrupt it. */
function withinBounds<Result>(work: () => Result): Result {
  try {
    return runInNewContext("work()", { work }, { timeout: SECOND_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error("the schema could not be applied in time. Simplify its patterns and references");
  }
}

/**
 * Loads the compiler for other people's JSON Schemas, whose patterns it runs on RE2. The compiler throws for a schema
 * that it cannot follow.
 */
export async function schemaCompiler(): Promise<(schema: Record<string, unknown>) => SchemaCheck> {
  const [{ Ajv }, { Ajv2020 }, { default: formats }] = await Promise.all([
    import("ajv"),
    import("ajv/dist/2020.js"),
    import("ajv-formats"),
  ]);
  return ({ $async: _, ...schema }) => {
    const ajv = /draft-0/.test(String(schema.$schema)) ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS);
    formats.default(ajv, [...CHECKED_FORMATS]);
    const validate = withinBounds(() => ajv.compile(JSON.parse(JSON.stringify(schema, withoutRestatedFormats))));
    return (value) => withinBounds(() => (validate(value) ? undefined : ajv.errorsText(validate.errors)));
  };
}
