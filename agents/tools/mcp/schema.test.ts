import { expect, it } from "vitest";
import { parametersFrom, toolName } from "./foreign-tool.ts";
import { mendSchema } from "./schema.ts";

it("gives legal, distinct names to tools that would collide", () => {
  const long = "x".repeat(70);
  const pairs = ["a b.c", "a b_c", "a b__c", "a__b c", "a_ b", "a _b", "a 查", "a 删", `a ${long}1`, `a ${long}2`];
  const names = pairs.map((pair) => toolName(...pair.split(" ")));
  expect(new Set(names).size).toBe(pairs.length);
  for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
});

it("mends what vendors refuse", () => {
  const properties = {
    list: { type: "array", required: true },
    size: { type: "number", nullable: true, minimum: 0, exclusiveMinimum: true },
    odd: { type: "str", pattern: "(?P<x>", enum: [] },
  };
  expect(mendSchema({ properties }).properties).toEqual({
    list: { type: "array", items: {} },
    size: { type: ["number", "null"], minimum: 0, exclusiveMinimum: 0 },
    odd: {},
  });
});

it("hides alternatives at the top from the model, enforces them, and alters no argument", async () => {
  const option = (name) => ({ properties: { [name]: { type: "integer", default: 1 } }, required: [name] });
  const { parameters, jsonSchema } = await parametersFrom(mendSchema({ oneOf: [option("a"), option("b")] }));
  expect(Object.keys(jsonSchema.properties)).toEqual(["a", "b"]);
  expect(JSON.stringify(jsonSchema)).not.toMatch(/anyOf|oneOf/);
  expect(parameters.safeParse({}).success).toBe(false);
  expect(parameters.parse({ b: 2, extra: "3" })).toEqual({ b: 2, extra: "3" });
});

it("checks a pattern without backtracking, and leaves to the server those that RE2 cannot run", async () => {
  const properties = {
    pod: { pattern: "^([a-z0-9]+-?)+\\.staging$" },
    name: { pattern: "^(?!x)", not: { pattern: "^(?=y)" } },
    tags: { patternProperties: { "^(?!_)": {} }, additionalProperties: false },
  };
  const { parameters } = await parametersFrom(mendSchema({ properties }));
  expect(parameters.safeParse({ pod: "a".repeat(200) }).error?.message).toContain("pod must match");
  expect(parameters.safeParse({ pod: "a.staging", name: "n", tags: { a: 1 } }).success).toBe(true);
});

it.each([{ type: "string" }, { properties: { "a b": {} } }])("drops a tool with the schema %j", (schema) =>
  expect(parametersFrom(mendSchema(schema))).rejects.toThrow(/not an object|parameter name/),
);
