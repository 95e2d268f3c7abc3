import { z } from "zod";
import { markOf, type Schema, schemaFor } from "../../core/config/schema.ts";
import { isTable, type KeyPath, type Table, tableOf } from "../../core/config/table.ts";
import { oncePer } from "../../core/util/collections.ts";

const camelCase = (key: string): string => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

interface Rewriting {
  /** For the schema's own keys. Those that people choose, such as labels, stay. */
  spell?(key: string): string;
  /** Gives the keys and values that replace a secret, its `_env` twin or a path. Default: it stays. */
  guarded?(found: { kind: "secret" | "path"; key: string; value: unknown; path: KeyPath }): Table;
}

/** Walks an entry beside its schema. */
export function rewrite(schema: Schema, entry: Table, { spell = String, guarded }: Rewriting): Table {
  function visit(of: Schema, value: unknown, path: KeyPath): unknown {
    const shaped = schemaFor(of, value);
    if (Array.isArray(value) && shaped instanceof z.ZodArray)
      return value.map((item, at) => visit(shaped.element, item, [...path, at]));
    if (!isTable(value) || !(shaped instanceof z.ZodObject || shaped instanceof z.ZodRecord)) return value;
    const pairs = Object.entries(value).flatMap(([key, inner]) => {
      const field = fieldOf(shaped, key);
      if (!field) return [[key, inner]];
      const name = shaped instanceof z.ZodObject ? spell(key) : key;
      const kind = markOf(field) ?? markOf(schemaFor(field, inner));
      if (kind && guarded) return Object.entries(guarded({ kind, key: name, value: inner, path: [...path, name] }));
      return [[name, visit(field, inner, [...path, name])]];
    });
    return Object.fromEntries(pairs);
  }
  return tableOf(visit(schema, entry, []));
}

function fieldOf(table: z.ZodObject | z.ZodRecord, key: string): Schema | undefined {
  if (table instanceof z.ZodRecord) return table.valueType;
  const names = [snakeCase(key), snakeCase(key).replace(/_env$/, "")];
  return Object.entries<Schema>(table.shape).find(([name]) => names.includes(name))?.[1];
}

/** An entry as the API shows it: in camelCase, without secrets and paths. */
export const toJson = (schema: Schema, written: Table): Table =>
  rewrite(schema, written, { spell: camelCase, guarded: () => ({}) });

export const fromJson = (schema: Schema, json: Table): Table => rewrite(schema, json, { spell: snakeCase });

/** What `toJson` gives, for /openapi.json, and the keys that are spelt differently there. */
export const jsonFormOf = oncePer((entry: z.ZodType) => {
  const keys = new Set<string>();
  const { $schema, ...jsonSchema } = z.toJSONSchema(entry, {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema: part }) {
      if (!(zodSchema instanceof z.ZodObject) || !part.properties) return;
      const isShown = (key: string) => !markOf(fieldOf(zodSchema, key) ?? zodSchema);
      const shown = Object.entries(part.properties).filter(([key]) => isShown(key));
      for (const [key] of shown) keys.add(key);
      part.properties = Object.fromEntries(shown.map(([key, property]) => [camelCase(key), property]));
      part.required &&= part.required.filter(isShown).map(camelCase);
    },
  });
  return { jsonSchema, keys };
});

/** The config's checks name keys as a file spells them. */
export const inJsonSpelling = (entry: z.ZodType, message: string): string =>
  message.replace(/\b[a-z]+(_[a-z]+)+\b/g, (word) => (jsonFormOf(entry).keys.has(word) ? camelCase(word) : word));
