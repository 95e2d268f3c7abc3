import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isTable, type KeyPath, type Table, tableOf } from "../../core/config/table.ts";
import type { Digests } from "../../core/entries/stored.ts";
import { isLive } from "./sections.ts";

/** As far as `section.id.key`. */
const DEEPEST_NAMED = 3;

const asText = (value: unknown): string =>
  JSON.stringify(value ?? null, (_key, inner) => (typeof inner === "bigint" ? String(inner) : inner));

/** The keys that were added, removed or changed. The order of a section's entries counts, as routes go by it. */
export function changedKeys(before: Table, after: Table, parent: KeyPath = []): KeyPath[] {
  const [was, is] = [Object.keys(before), Object.keys(after)];
  const changed = [...new Set([...was, ...is])].flatMap((key) => {
    const [old, fresh, path] = [before[key], after[key], [...parent, key]];
    const isSection = parent.length === 0 && (isTable(old) || isTable(fresh));
    if (isSection || (isTable(old) && isTable(fresh) && path.length < DEEPEST_NAMED))
      return changedKeys(tableOf(old), tableOf(fresh), path);
    return asText(old) === asText(fresh) ? [] : [path];
  });
  const isEntryOfBoth = (key: string) => isTable(before[key]) && isTable(after[key]);
  const isReordered = parent.length === 1 && !isDeepStrictEqual(was.filter(isEntryOfBoth), is.filter(isEntryOfBoth));
  return isReordered ? [parent, ...changed] : changed;
}

/** Processes of a cluster may differ in the sections that are read at the start, such as `[worker]`. */
export function digestsOf(written: Table): Digests {
  const digestOf = (value: unknown) => createHash("sha256").update(asText(value)).digest("hex").slice(0, 8);
  const live = Object.entries(written).filter(([section]) => isLive([section]));
  return Object.fromEntries(live.map(([section, value]) => [section, digestOf(value)]));
}

export const differingSections = (ours: Digests, theirs: Digests): string[] =>
  Object.keys({ ...ours, ...theirs }).filter((section) => ours[section] !== theirs[section]);
