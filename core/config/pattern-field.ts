import { BadPattern, tryPattern } from "../util/pattern.ts";
import { text } from "./fields.ts";

// Apart from the other fields, so that reading those does not load RE2.

/** A config's or a tool's field that holds a pattern, which stays text. */
export const patternText = text.superRefine((source, context) => {
  const pattern = tryPattern(source);
  if (pattern instanceof BadPattern)
    context.addIssue({
      code: "custom",
      message: `must be a valid regular expression: ${pattern.message}`,
      continue: false,
    });
});
