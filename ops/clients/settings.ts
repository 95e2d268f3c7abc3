import { z } from "zod";
import type { ToolContext } from "../../core/tools/tool.ts";
import { parseDuration } from "../../core/util/clock.ts";

/** The keys of every `[sources.*]` table. */
export const sourceFields = {
  run_on: z
    .string()
    .regex(/^[\w-]{1,40}$/, "use up to 40 letters, digits, _ and -, as the label may end a tool's name")
    .optional()
    .describe("Query this source only from a worker with this label"),
};

export type Named<Settings> = Settings & { id: string };

/** What a source says is redacted before it is shortened, since half a secret would not be recognised. */
export type ReadContext = Pick<ToolContext, "signal" | "redact">;

/** For a request or a tool's arguments, which keep it as it was written. */
export const writtenDuration = (examples: string) =>
  z.string().refine((written) => Boolean(parseDuration(written)), `must be a duration above zero, such as ${examples}`);
