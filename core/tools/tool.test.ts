import { expect, it } from "vitest";
import { z } from "zod";
import { portableSchemaOf } from "./tool.ts";

it("tells a model of patterns in words, and of no limit that a server would have to compile", () => {
  const parameters = z.object({
    pattern: z.string().regex(/^[a-z]+$/),
    word: z
      .string()
      .regex(/\p{L}+/u)
      .describe("One word"),
    since: z.iso.datetime(),
    lines: z.array(z.string().min(1).max(5000)).max(3000),
    maxLength: z.int().min(1),
  });
  expect(portableSchemaOf({ parameters }).properties).toEqual({
    pattern: { type: "string", description: "Must match /^[a-z]+$/" },
    word: { type: "string", description: "One word. Must match /\\p{L}+/" },
    since: { type: "string", format: "date-time" },
    lines: { type: "array", items: { type: "string" } },
    maxLength: { type: "integer", minimum: 1 },
  });
});
