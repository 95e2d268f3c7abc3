import { resolve } from "node:path";
import { z } from "zod";
import { type Layer, layerSetting, type Places } from "./layers.ts";
import { expandHome } from "./paths.ts";
import type { Problem } from "./problems.ts";
import { markOf, prefaultOf, type Schema, schemaFor } from "./schema.ts";
import { didYouMean, nearest } from "./suggest.ts";
import { isTable, isWithin, type KeyPath, type Table, valueAt } from "./table.ts";

export interface Surroundings extends Places {
  env: Record<string, string | undefined>;
}

export interface Resolved {
  /** Ready for the schema: variables read, paths absolute, unknown keys removed. */
  input: unknown;
  secrets: string[];
  problems: Problem[];
  /** `_env` keys whose variable is missing or empty. */
  unset: Problem[];
  /** Keys whose trouble is listed above, so the schema's complaint about them would only repeat it. */
  explained: KeyPath[];
}

/** Takes the place of a secret that could not be read, so that the table around it is still validated. */
const STAND_IN = "https://unset.invalid/";

/** Many keys are valid identifiers too, but people do not name a variable with a long run of letters and digits. */
const isVariableName = (name: string): boolean =>
  /^[A-Za-z_]\w*$/.test(name) && !name.split("_").some((word) => word.length >= 16 && /\d|[a-z][A-Z]/.test(word));

/** Walks the merged files beside the schema, doing what takes knowledge of the files and the environment. */
export function resolveInput(root: Schema, merged: Table, layers: Layer[], { cwd, home, env }: Surroundings): Resolved {
  const found: Omit<Resolved, "input"> = { secrets: [], problems: [], unset: [], explained: [] };

  function visit(schema: Schema, written: unknown, path: KeyPath): unknown {
    const value = written ?? prefaultOf(schema);
    const shaped = schemaFor(schema, value);
    if (typeof value === "string" && value !== "") {
      const mark = markOf(schema) ?? markOf(shaped);
      if (mark === "secret") found.secrets.push(value);
      if (mark === "path") return resolve(layerSetting(layers, path)?.projectDir ?? cwd, expandHome(value, home));
    }
    if (Array.isArray(value) && shaped instanceof z.ZodArray) {
      return value.map((item, at) => visit(shaped.element, item, [...path, at]));
    }
    if (isTable(value) && shaped instanceof z.ZodObject) return visitObject(shaped, value, path);
    if (isTable(value) && shaped instanceof z.ZodRecord) return visitOthers(shaped.valueType, value, path);
    return written;
  }

  function visitFields(fields: [string, Schema][], table: Table, path: KeyPath): Table {
    const entries = fields.map(([key, field]) => {
      const written = markOf(field) === "secret" ? readSecret(table, key, path) : valueAt(table, [key]);
      if (written === undefined && markOf(field) === "secret") requireSecret(field, [...path, key]);
      return [key, visit(field, written, [...path, key])] as const;
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** Keys that the user chooses, such as ids and header names. */
  function visitOthers(field: Schema, table: Table, path: KeyPath): Table {
    const keys = Object.keys(table).map((key) => (markOf(field) === "secret" ? key.replace(/_env$/, "") : key));
    const fields = [...new Set(keys)].map((key): [string, Schema] => [key, field]);
    return visitFields(fields, table, path);
  }

  function visitObject(schema: z.ZodObject, table: Table, path: KeyPath): Table {
    const fields = Object.entries<Schema>(schema.shape);
    const known = fields.flatMap(([key, field]) => (markOf(field) === "secret" ? [key, `${key}_env`] : [key]));
    const others = Object.fromEntries(Object.entries(table).filter(([key]) => !known.includes(key)));
    const { catchall = z.unknown() } = schema.def;
    if (!(catchall instanceof z.ZodNever)) {
      return { ...visitOthers(catchall, others, path), ...visitFields(fields, table, path) };
    }
    for (const [key, value] of Object.entries(others)) {
      const noun = path.length === 0 && layers.length > 0 && typeof value === "object" ? "section" : "key";
      const remedy = didYouMean(key, known) || ` Remove it, or use one of: ${known.join(", ")}.`;
      found.problems.push({ path: [...path, key], message: `is not a known ${noun}.${remedy}` });
      const meant = nearest(key, known)?.replace(/_env$/, "");
      if (meant && !Object.hasOwn(table, meant)) found.explained.push([...path, meant]);
    }
    return visitFields(fields, table, path);
  }

  function requireSecret(field: Schema, path: KeyPath): void {
    if (z.safeParse(field, undefined).success || found.explained.some((key) => isWithin(path, key))) return;
    found.problems.push({
      path,
      message: `is required. Add it, or name a variable that holds it in ${path.at(-1)}_env.`,
    });
    found.explained.push(path);
  }

  function readSecret(table: Table, key: string, parent: KeyPath): unknown {
    const [direct, name] = [valueAt(table, [key]), valueAt(table, [`${key}_env`])];
    if (name === undefined) return direct;
    const path = [...parent, `${key}_env`];
    const directPath = [...parent, key];
    if (direct !== undefined) {
      const sets = (layer: Layer, at: KeyPath) => valueAt(layer.table, at) !== undefined;
      const last = layers.findLast((layer) => sets(layer, path) || sets(layer, directPath));
      if (last && sets(last, directPath)) {
        if (sets(last, path)) found.problems.push({ path, message: `is set together with ${key}. Keep one of them.` });
        return direct;
      }
    }
    const value = typeof name === "string" && Object.hasOwn(env, name) ? env[name]?.replace(/[\r\n]+$/, "") : "";
    if (value?.trim()) return value;
    if (typeof name === "string" && isVariableName(name)) {
      const message = `the environment variable ${name} is missing or empty. Set it and start Dutyroom again.`;
      found.unset.push({ path, message });
    } else {
      const message = `must be the name of an environment variable, such as "MY_${key.toUpperCase()}", with no $. The secret itself goes under ${key}.`;
      found.problems.push({ path, message });
    }
    found.explained.push(directPath);
    return STAND_IN;
  }

  const input = visit(root, merged, []);
  return { ...found, input, secrets: [...new Set(found.secrets)].filter((value) => value !== STAND_IN) };
}
