export type Table = Record<string, unknown>;
export type KeyPath = (string | number)[];

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);

export function valueAt(root: unknown, path: KeyPath): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

export const isWithin = (path: KeyPath, parent: KeyPath): boolean => parent.every((key, at) => path[at] === key);

/** `routes[0].agent` */
export const dotted = (path: KeyPath): string =>
  path
    .map((key) => (typeof key === "number" ? `[${key}]` : `.${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)}`))
    .join("")
    .slice(1);

/** Tables merge, `instructions` add up, and everything else is replaced. */
export function mergeTables(earlier: Table, later: Table): Table {
  const merged = new Map(Object.entries(earlier));
  for (const [key, value] of Object.entries(later)) {
    const before = merged.get(key);
    if (isTable(before) && isTable(value)) merged.set(key, mergeTables(before, value));
    else if (key === "instructions" && typeof before === "string" && typeof value === "string") {
      merged.set(key, `${before.trimEnd()}\n\n${value}`.trim());
    } else merged.set(key, value);
  }
  return Object.fromEntries(merged);
}

export const tableOf = (value: unknown): Table => (isTable(value) ? value : {});
