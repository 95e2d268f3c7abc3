import { z } from "zod";
import { findKnown, formsOf } from "../redact/known.ts";
import { maskSpans, type Span } from "../redact/spans.ts";
import { UsageError } from "../util/errors.ts";
import { type Layer, readLayers } from "./layers.ts";
import { explain, formatProblem, type Problem, problemsOf } from "./problems.ts";
import { resolveInput, type Surroundings } from "./resolve.ts";
import { schemaFor } from "./schema.ts";
import { isTable, isWithin, mergeTables, type Table, valueAt } from "./table.ts";

export type { Problem };

/** A `[section.id]` table that was left out because a variable it names is not set. */
export interface Disabled {
  section: string;
  id: string;
  reason: string;
  /** The rest of the table, parsed, with a stand-in for the secret. Not enumerable, as it may hold other secrets. */
  settings?: unknown;
}

export interface LoadOptions<Config> extends Surroundings {
  /** Checks references between sections. It runs once every value has the right shape. */
  check?(config: Config, disabled: Disabled[]): Problem[];
}

export interface LoadedConfig<Config> {
  config: Config;
  /** The files that were read, earliest first. */
  files: string[];
  secrets: string[];
  disabled: Disabled[];
  layers: Layer[];
  /** What the files say together, with no variable read and no default filled in. */
  written: Table;
}

export function refusalOf(lines: string[]): UsageError {
  const distinct = [...new Set(lines)];
  const count = distinct.length === 1 ? "a problem" : `${distinct.length} problems`;
  return new UsageError([`The configuration has ${count}:`, ...distinct].join("\n  "));
}

/** A refinement or a check may quote a value. Only known secrets are sought, since remedies show `key = value` pairs. */
function hideSecrets(message: string, secrets: string[]): string {
  const spans: Span[] = [];
  // Masking a secret such as "secret" would garble the remedy, and so give the word away.
  findKnown(message, secrets.filter((value) => !/^[a-z]{1,8}$/.test(value)).flatMap(formsOf), spans);
  return maskSpans(message, spans);
}

function holdsEntries(schema: z.ZodType, section: string): boolean {
  const root = schemaFor(schema, {});
  const field = root instanceof z.ZodObject ? root.shape[section] : undefined;
  return field !== undefined && schemaFor(field, {}) instanceof z.ZodRecord;
}

function disableEntries(schema: z.ZodType, unset: Problem[]) {
  const disabled: Disabled[] = [];
  const fatal: Problem[] = [];
  for (const problem of unset) {
    const [section, id] = problem.path.map(String);
    if (!section || !id || problem.path.length < 3 || !holdsEntries(schema, section)) {
      fatal.push(problem);
      continue;
    }
    const earlier = disabled.find((entry) => entry.section === section && entry.id === id);
    if (earlier) earlier.reason += ` Also, ${problem.message}`;
    else disabled.push({ section, id, reason: problem.message });
  }
  return { disabled, fatal };
}

/** Reads, merges and validates the config files, or throws one UsageError that lists every problem in them. */
export async function loadConfig<Config>(
  schema: z.ZodType<Config>,
  options: LoadOptions<NoInfer<Config>>,
): Promise<LoadedConfig<Config>> {
  const { layers, failures } = await readLayers(options);
  // With a layer missing, the others would be blamed for keys that it sets.
  if (failures.length > 0) throw refusalOf(failures);

  const merged = layers.map((layer) => layer.table).reduce(mergeTables, {});
  const { input, secrets, problems, unset, explained } = resolveInput(schema, merged, layers, options);
  const { disabled, fatal } = disableEntries(schema, unset);
  const validate = () => {
    const result = schema.safeParse(input, { error: explain });
    const all = problemsOf(result.error?.issues ?? [], input);
    return { result, invalid: all.filter(({ path }) => !explained.some((key) => isWithin(path, key))) };
  };

  const inDisabled = ({ path }: Problem) => disabled.some(({ section, id }) => isWithin(path, [section, id]));
  const whole = validate();
  problems.push(...fatal, ...whole.invalid.filter(inDisabled));
  for (const entry of disabled) {
    const { section, id } = entry;
    Object.defineProperty(entry, "settings", { value: valueAt(whole.result.data, [section, id]) });
    const entries = valueAt(input, [section]);
    if (isTable(entries)) delete entries[id];
  }

  const { result, invalid } = validate();
  problems.push(...invalid);
  if (result.success) problems.push(...(options.check?.(result.data, disabled) ?? []));
  if (!result.success || problems.length > 0) {
    const safe = problems.map(({ path, message }) => ({ path, message: hideSecrets(message, secrets) }));
    throw refusalOf(safe.map((problem) => formatProblem(problem, layers)));
  }
  return { config: result.data, files: layers.map((layer) => layer.file), secrets, disabled, layers, written: merged };
}
