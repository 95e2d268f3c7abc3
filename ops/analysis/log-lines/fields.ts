export type Fields = Record<string, unknown>;

/** The fields of a line that is one JSON object, by itself or as one of a list. */
export function fieldsOf(line: string): Fields | undefined {
  if (!line.startsWith("{")) return undefined;
  try {
    return JSON.parse(line.endsWith(",") ? line.slice(0, -1) : line);
  } catch {
    return undefined;
  }
}

/** Shippers write "a.b" either as one key or as nested objects. */
export function fieldAt(value: unknown, path: string): unknown {
  if (typeof value !== "object" || value === null) return undefined;
  if (Object.hasOwn(value, path)) return Reflect.get(value, path);
  const dot = path.indexOf(".");
  return dot < 0 ? undefined : fieldAt(Reflect.get(value, path.slice(0, dot)), path.slice(dot + 1));
}

/** The first of these fields that holds a text or a number. */
export function firstOf(fields: Fields, paths: string[]): string | number | undefined {
  for (const path of paths) {
    const value = fieldAt(fields, path);
    if (typeof value === "string" || typeof value === "number") return value;
  }
}
