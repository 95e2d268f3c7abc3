import { z } from "zod";
import { fieldMarks } from "./fields.ts";
import { isTable, valueAt } from "./table.ts";

export type Schema = z.core.$ZodType;

function innerOf(schema: Schema): Schema | undefined {
  if (schema instanceof z.ZodPipe) return schema.in instanceof z.ZodTransform ? schema.out : schema.in;
  if (schema instanceof z.ZodLazy) return schema.unwrap();
  const def = schema instanceof z.ZodType ? schema.def : {};
  return "innerType" in def && def.innerType instanceof z.ZodType ? def.innerType : undefined;
}

/** A schema and each one inside its optionals, defaults and transforms, outermost first. */
function peel(schema: Schema): Schema[] {
  const inner = innerOf(schema);
  return inner ? [schema, ...peel(inner)] : [schema];
}

export const markOf = (schema: Schema) => peel(schema).flatMap((layer) => fieldMarks.get(layer)?.kind ?? [])[0];

export const prefaultOf = (schema: Schema): unknown =>
  peel(schema).find((layer) => layer instanceof z.ZodPrefault)?.def.defaultValue;

/** How well one option of an untagged union suits a value that may still hold `_env` twins. */
function fit(option: Schema, value: unknown): number {
  if (z.safeParse(option, value).success) return Number.POSITIVE_INFINITY;
  const shaped = schemaFor(option, value);
  if (!isTable(value)) return Number(Array.isArray(value) && shaped instanceof z.ZodArray);
  if (!(shaped instanceof z.ZodObject)) return Number(shaped instanceof z.ZodRecord);
  return 1 + Object.keys(value).filter((key) => Object.hasOwn(shaped.shape, key.replace(/_env$/, ""))).length;
}

function optionFor(union: z.ZodUnion, value: unknown): Schema | undefined {
  if (!(union instanceof z.ZodDiscriminatedUnion)) {
    return union.options.toSorted((a, b) => fit(b, value) - fit(a, value) || 0)[0];
  }
  const { discriminator } = union.def;
  const tag = valueAt(value, [discriminator]);
  function takesTag(option: Schema): boolean {
    const bare = peel(option).at(-1);
    if (bare instanceof z.ZodUnion) return bare.options.some(takesTag);
    return bare instanceof z.ZodObject && z.safeParse(bare.shape[discriminator], tag).success;
  }
  return union.options.find(takesTag);
}

/** The schema that gives `value` its shape: wrappers removed, and the matching option of a union chosen. */
export function schemaFor(schema: Schema, value: unknown): Schema {
  const bare = peel(schema).at(-1) ?? schema;
  const option = bare instanceof z.ZodUnion ? optionFor(bare, value) : undefined;
  if (!option) return bare;
  return markOf(option) ? option : schemaFor(option, value);
}
