import { explain, type Problem, problemsOf } from "../../core/config/problems.ts";
import { resolveInput } from "../../core/config/resolve.ts";
import { isWithin, type Table } from "../../core/config/table.ts";
import type { Editable } from "./editable.ts";
import { rewrite } from "./json-form.ts";

const NO_SURROUNDINGS = { env: {}, cwd: "/", home: "/" };

/** Checks a stored entry's shape as a file's is checked. The paths of its problems begin inside it. */
export function readEntry({ schema }: Editable, written: Table): { parsed?: unknown; problems: Problem[] } {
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
