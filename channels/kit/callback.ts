import { z } from "zod";
import { type Clock, formatDuration, MINUTE_MS } from "../../core/util/clock.ts";
import { decodeText } from "../../core/util/decode.ts";
import { Refusal } from "../../core/util/errors.ts";
import { parseShallow } from "../../core/util/json.ts";

/** Reads a callback's JSON, with or without a BOM. Anything wrong is a 400 that names the fields. */
export function parseBody<T>(body: Buffer | string, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(readJson(body));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "body"}: ${message}`);
  throw new Refusal(400, "invalid_body", problems.slice(0, 5).join("; "));
}

function readJson(body: Buffer | string): unknown {
  try {
    return parseShallow(typeof body === "string" ? body : decodeText(body));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(400, "invalid_json", "The body is not JSON; send one JSON object, encoded as UTF-8.");
  }
}

/** A field that holds JSON inside a string, as many platforms' do. */
export const jsonString = <Schema extends z.ZodType>(schema: Schema) =>
  z
    .string()
    .transform((value, context): unknown => {
      try {
        return parseShallow(value);
      } catch {
        context.addIssue("must hold JSON");
        return z.NEVER;
      }
    })
    .pipe(schema);

/** Refuses a signed request that could be a replay: one dated too long ago, too far ahead, or not at all (NaN). */
export function requireFresh(signedAtMs: number, clock: Clock, toleranceMs = 5 * MINUTE_MS): void {
  if (Math.abs(clock.now().getTime() - signedAtMs) <= toleranceMs) return;
  throw new Refusal(
    401,
    "stale_timestamp",
    `The request's timestamp is not within ${formatDuration(toleranceMs)} of now; check its unit and both clocks.`,
  );
}
