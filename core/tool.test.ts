import { expect, it } from "vitest";
import { z } from "zod";
import { portableSchemaOf } from "./tool.ts";

it("shows a model only the patterns that any vendor can compile", () => {
  const parameters = z.object({
    pattern: z.string().regex(/^[a-z]+$/),
    word: z.string().regex(/^\p{L}+$/u),
    sql: z.string().regex(/^[^\0]*$/),
    visible: z.string().regex(/^(?!\.)/),
    since: z.iso.datetime(),
  });
  expect(portableSchemaOf({ parameters }).properties).toEqual({
    pattern: { type: "string", pattern: "^[a-z]+$" },
    word: { type: "string" },
    sql: { type: "string" },
    visible: { type: "string" },
    since: { type: "string", format: "date-time" },
  });
});
