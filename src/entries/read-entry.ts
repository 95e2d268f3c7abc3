import { createHash } from "node:crypto";
import { explain, type Problem, problemsOf } from "../../core/config/problems.ts";
import { resolveInput } from "../../core/config/resolve.ts";
import { isWithin, type Table } from "../../core/config/table.ts";
import type { Editable } from "./editable.ts";
import { rewrite } from "./json-form.ts";

const NO_SURROUNDINGS = { env: {}, cwd: "/", home: "/" };

const MOST_REMEMBERED = 20_000;

interface Read {
  readonly parsed?: unknown;
  /** Their paths begin inside the entry. */
  readonly problems: readonly Problem[];
}

/** Each edit has all entries read several times, and changes one. */
const remembered = new Map<string, Read>();

/** Checks a stored entry's shape as a file's is checked. */
export function readEntry(editable: Editable, written: Table): Read {
  const key = createHash("sha256")
    .update(editable.section + JSON.stringify(written))
    .digest("base64");
  const read = remembered.get(key) ?? parse(editable, written);
  if (remembered.size === MOST_REMEMBERED) remembered.clear();
  remembered.set(key, read);
  return read;
}

function parse({ schema }: Editable, written: Table): Read {
  // Whoever may edit an entry must not get at the server's variables and files by it.
  const forFiles: Problem[] = [];
  rewrite(schema, written, {
    guarded({ kind, path }) {
      forFiles.push({ path, message: `is a ${kind}, which only a config file may set. Put this entry in one.` });
      return {};
    },
  });
  if (forFiles.length > 0) return { problems: forFiles };

  const { input, problems, explained } = resolveInput(schema, written, [], NO_SURROUNDINGS);
  const { data, error } = schema.safeParse(input, { error: explain });
  const invalid = problemsOf(error?.issues ?? [], input);
  return {
    parsed: data,
    problems: [...problems, ...invalid.filter(({ path }) => !explained.some((key) => isWithin(path, key)))],
  };
}
