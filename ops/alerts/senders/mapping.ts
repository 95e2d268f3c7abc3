import { z } from "zod";
import { text } from "../../../core/config/fields.ts";

/** A `fields` table: for each of our names, the paths at which a body may have it. The first one present counts. */
export function fieldMapping<Name extends string>(defaults: Record<Name, string[]>) {
  const paths = z.union([text.transform((path) => [path]), z.array(text)], 'must be a path such as "check.name"');
  const shape = Object.entries<string[]>(defaults).map(([name, usual]) => [name, paths.default(usual)]);
  return z
    .strictObject(Object.fromEntries(shape))
    .prefault({})
    .describe("Where the body has each field, as a dotted path or a list of them") as unknown as z.ZodType<
    Record<Name, string[]>
  >;
}

const plain = (name: string) => name.replace(/[\s_-]/g, "").toLowerCase();

/** `startsAt`, `starts_at` and `StartsAt` are one name. */
function memberOf(value: unknown, name: string): unknown {
  if (typeof value !== "object" || value === null) return undefined;
  const entries = Object.entries(value);
  return (entries.find(([key]) => key === name) ?? entries.find(([key]) => plain(key) === plain(name)))?.[1];
}

export function valueAt(body: unknown, paths: string[]): unknown {
  return paths
    .map((path) => memberOf(body, path) ?? path.split(".").reduce(memberOf, body))
    .find((value) => value !== undefined && value !== null && value !== "");
}

export function mapFields(body: unknown, fields: Record<string, string[]>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).map(([name, paths]) => [name, valueAt(body, paths)]));
}

/** A batch under one of `paths`, or else the body itself. */
export const membersOf = (body: unknown, paths: string[]): unknown =>
  paths.map((path) => valueAt(body, [path])).find(Array.isArray) ?? body;

/** JSON numbers lose their last digits beyond 2^53, which would merge two ids. */
export const exactId = z
  .unknown()
  .refine((id) => !Number.isInteger(id) || Number.isSafeInteger(id), "is too long for a JSON number; put it in quotes")
  .optional();
