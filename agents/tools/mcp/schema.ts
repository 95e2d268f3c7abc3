import querystring from "node:querystring";
import { z } from "zod";
import { isTable, type Table, tableOf, valueAt } from "../../../core/config/table.ts";
import { CHECKED_FORMATS, isSchemaPattern } from "../../../core/util/json-schema.ts";

/** References can multiply a small document without end. Beyond these bounds they stand for "any value". */
const MOST_NODES = 400;
const DEEPEST_REFERENCE = 6;

const patternsIn = (node: unknown, depth = 0): unknown[] =>
  node && typeof node === "object" && depth < DEEPEST_REFERENCE
    ? Object.entries(node).flatMap(([key, child]) => (key === "pattern" ? [child] : patternsIn(child, depth + 1)))
    : [];
/** A pattern that RE2 cannot run, as with a lookahead, is left to the tool's server to check. */
const losesPattern = (node: unknown): boolean =>
  patternsIn(node).some((source) => typeof source === "string" && !isSchemaPattern(source));

const typeName = z.enum(["string", "number", "integer", "boolean", "object", "array", "null"]);
const each = (keywords: string, rule: z.ZodType) => keywords.split(" ").map((keyword) => [keyword, rule] as const);

/** Keywords that hold no schema, with the values that JSON Schema allows them. */
const PLAIN_KEYWORDS = new Map([
  ...each("description", z.string()),
  ...each("default const", z.unknown()),
  ...each("enum", z.array(z.unknown()).min(1)),
  ...each("minimum maximum exclusiveMinimum exclusiveMaximum", z.number()),
  ...each("multipleOf", z.number().positive()),
  ...each("minLength maxLength minItems maxItems minProperties maxProperties", z.int().min(0)),
  ...each("uniqueItems", z.boolean()),
  ...each("pattern", z.string().refine(isSchemaPattern)),
  ...each("format", z.enum(CHECKED_FORMATS)),
]);

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** What a `$ref` points at. Nothing is ever fetched. */
export function lookUp(document: unknown, ref: string): unknown {
  if (!ref.startsWith("#")) throw new Error(`${ref} is in another document, which is never fetched; bundle them`);
  // Unlike decodeURIComponent, this lets a bare % in a name through.
  const [anchor, ...keys] = querystring.unescape(ref).split("/");
  const path = keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const target = anchor === "#" ? valueAt(document, path) : undefined;
  if (target === undefined) throw new Error(`${ref} points at nothing`);
  return target;
}

/** Valid JSON Schema 2020-12 without references, from any draft or OpenAPI dialect. Invalid keywords are left out. */
export function mendSchema(root: unknown, document: unknown = root): Table {
  let nodes = 0;
  function mend(node: unknown, parents: unknown[], depth: number): Table {
    if (!isTable(node) || parents.includes(node)) return {};
    nodes++;
    const { $ref, ...siblings } = node;
    if (typeof $ref !== "string") return mendKeywords(node, (child) => mend(child, [...parents, node], depth));
    const target = lookUp(document, $ref);
    if (parents.includes(target) || depth >= DEEPEST_REFERENCE || nodes > MOST_NODES) return {};
    return mend({ ...tableOf(target), ...siblings }, [...parents, node, target], depth + 1);
  }
  return mend(root, [], 0);
}

function mendKeywords(node: Table, mend: (child: unknown) => Table): Table {
  const plain = Object.entries(node).filter(([key, value]) => PLAIN_KEYWORDS.get(key)?.safeParse(value).success);
  const schema: Table = Object.fromEntries(plain);
  const mendEach = (entries: [string, unknown][]) => Object.fromEntries(entries.map(([key, at]) => [key, mend(at)]));

  const types = [...new Set([node.type, node.nullable === true && node.type ? "null" : []].flat())];
  if (z.array(typeName).min(1).safeParse(types).success) schema.type = types.length > 1 ? types : types[0];
  if (node.exclusiveMinimum === true && "minimum" in schema) schema.exclusiveMinimum = schema.minimum;
  if (node.exclusiveMaximum === true && "maximum" in schema) schema.exclusiveMaximum = schema.maximum;

  const properties = tableOf(node.properties);
  if (node.properties || types.includes("object")) schema.properties = mendEach(Object.entries(properties));
  // OpenAPI requires a read-only property in responses alone.
  const isRequired = (name: unknown) => typeof name === "string" && !tableOf(properties[name]).readOnly;
  if (Array.isArray(node.required)) schema.required = [...new Set(node.required.filter(isRequired))];
  const named = Object.entries(tableOf(node.patternProperties));
  const patterned = named.filter(([pattern]) => isSchemaPattern(pattern));
  if (patterned.length > 0) schema.patternProperties = mendEach(patterned);
  // The names that a lost pattern allowed would count as additional.
  if ("additionalProperties" in node && patterned.length === named.length) {
    schema.additionalProperties = node.additionalProperties !== false && mend(node.additionalProperties);
  }

  if (node.items || types.includes("array")) schema.items = mend(node.items);
  for (const key of ["not", "if", "then", "else", "propertyNames"]) {
    // Without its pattern, a `not` or an `if` would refuse right values.
    if (isTable(node[key]) && !(["not", "if"].includes(key) && losesPattern(node[key]))) schema[key] = mend(node[key]);
  }
  // Mending loosens options, so that a right value might fit two of a oneOf.
  const lists = { prefixItems: node.prefixItems ?? node.items, allOf: node.allOf, anyOf: node.anyOf ?? node.oneOf };
  for (const [key, list] of Object.entries(lists)) if (listOf(list).length > 0) schema[key] = listOf(list).map(mend);
  return schema;
}

function propertiesOf(schema: Table): Table {
  const parts = [...listOf(schema.allOf), ...listOf(schema.anyOf)].map((part) => propertiesOf(tableOf(part)));
  const merged = new Map<string, unknown>();
  for (const [name, rule] of parts.flatMap(Object.entries)) {
    const earlier = merged.get(name) ?? rule;
    merged.set(name, JSON.stringify(earlier) === JSON.stringify(rule) ? rule : { anyOf: [earlier, rule] });
  }
  return { ...Object.fromEntries(merged), ...tableOf(schema.properties) };
}

/** Vendors take only an object at the top, with no alternatives and with plain property names. */
export function plainObjectSchema(schema: Table): Table {
  if (![schema.type ?? "object"].flat().includes("object")) throw new Error("its arguments are not an object");
  const properties = propertiesOf(schema);
  const illegal = Object.keys(properties).find((name) => !/^[\w.-]{1,64}$/.test(name));
  if (illegal !== undefined) throw new Error(`model APIs refuse the parameter name "${illegal}"`);
  const demanded = [schema, ...listOf(schema.allOf)].flatMap((part) => listOf(tableOf(part).required));
  const required = Object.keys(properties).filter((name) => demanded.includes(name));
  return { type: "object", properties, required, additionalProperties: schema.additionalProperties };
}
