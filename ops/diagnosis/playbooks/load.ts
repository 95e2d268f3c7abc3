import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { text } from "../../../core/config/fields.ts";
import { explain, problemsOf } from "../../../core/config/problems.ts";
import { didYouMean } from "../../../core/config/suggest.ts";
import { dotted, type Table } from "../../../core/config/table.ts";
import { lineOf, parseToml } from "../../../core/config/toml.ts";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { FAULTS, SYMPTOMS } from "../../../core/tools/signs.ts";
import { decodeDocument } from "../../../core/util/decode.ts";
import { describeError, UsageError } from "../../../core/util/errors.ts";
import { digestOf } from "../../alerts/alert.ts";
import { matcherList } from "../../labels/matcher-syntax.ts";
import type { Matcher } from "../../labels/matchers.ts";
import { unknownPlaceholder } from "./template.ts";

const table = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error(issue) {
      if (issue.code !== "unrecognized_keys") return undefined;
      const [[key = ""], known] = [issue.keys, Object.keys(shape)];
      return `has the unknown key "${key}".${didYouMean(key, known) || ` Use one of ${known.join(", ")}.`}`;
    },
  });

const scalar = z.union([z.string(), z.number(), z.boolean()]);

const argsSchema = z
  .record(z.string(), z.union([scalar, z.array(scalar)], "must be text, a number, true, false or a list of them."))
  .superRefine((args, context) => {
    const name = unknownPlaceholder(args);
    if (name) context.addIssue(`has no value for {${name}}. Use {service}, {since}, {query} or {labels.NAME}.`);
  });

const kind = z.enum([...SYMPTOMS, ...FAULTS]);
const call = { tool: text, args: argsSchema.default({}) };

const conditionSchema = table({
  above: z.number().optional(),
  below: z.number().optional(),
  contains: text.optional(),
  sign: kind.optional(),
  found: z.literal(true).optional(),
}).refine(
  (condition) => Object.keys(condition).length === 1,
  "must have one of above, below, contains, sign and found.",
);

/** How a check's result looks while its playbook's cause is present. */
export type Condition = z.output<typeof conditionSchema>;

const playbookSchema = table({
  matchers: matcherList.default([]),
  checks: z.array(table({ ...call, shows: conditionSchema.optional() })).default([]),
  advice: z.array(table({ kinds: z.array(kind).optional(), en: text, zh: text.optional() })).default([]),
  cause: table({
    says: text,
    incident: z.int().min(1).optional(),
    fix: text.optional(),
    remedy: table(call).optional(),
  }).optional(),
}).refine(({ cause, checks }) => Boolean(cause) === checks.some(({ shows }) => shows), {
  path: ["cause"],
  error: "and a check with `shows` go together. Add the one, or remove the other.",
});

export type Playbook = z.output<typeof playbookSchema> & {
  name: string;
  builtIn: boolean;
  /** Changes with what it checks and blames, so that feedback counts only for the version that earned it. */
  digest: string;
  /** Its tools that no built-in playbook names, any of which may be misspelt. */
  unfamiliar: string[];
};

type Parsed = Omit<Playbook, "unfamiliar">;

let builtIns: Parsed[] | undefined;

/** The team's first, so that their advice wins. Of two with one name, the later folder's counts. */
export function loadPlaybooks(folders: string[]): Playbook[] {
  builtIns ??= readFolder(fromPackageRoot("playbooks"), true);
  const shipped = builtIns;
  const all = [...shipped, ...folders.flatMap((path) => readFolder(path, false))];
  const byName = new Map(all.map((playbook) => [playbook.name, withUnfamiliar(playbook, shipped)]));
  return [...byName.values()].sort((a, b) => Number(a.builtIn) - Number(b.builtIn));
}

export function withUnfamiliar(playbook: Parsed, shipped: Parsed[]): Playbook {
  const familiar = new Set(shipped.flatMap(({ checks }) => checks.map(({ tool }) => tool)));
  return { ...playbook, unfamiliar: playbook.checks.map(({ tool }) => tool).filter((tool) => !familiar.has(tool)) };
}

function readFolder(folder: string, builtIn: boolean): Parsed[] {
  try {
    return readdirSync(folder)
      .filter((file) => /^[^.].*\.toml$/.test(file))
      .sort()
      .map((file) => join(folder, file))
      .map((path) => ({
        ...parsePlaybook(basename(path, ".toml"), decodeDocument(readFileSync(path), path), path),
        builtIn,
      }));
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const remedy = builtIn ? "Install Dutyroom again." : "Create the folder, or correct playbooks.folders.";
    throw new UsageError(`${folder}: cannot be read (${describeError(error)}). ${remedy}`);
  }
}

/** Throws a `UsageError` that names the line of `file` and a remedy. */
export function parsePlaybook(name: string, written: string, file = `${name}.toml`): Parsed {
  return playbookOf(name, parseToml(written, file), written, file);
}

/** In place of matchers that an earlier release stored and this one refuses. */
export const NO_ALERT: Matcher[] = [{ name: "alertname", operator: "!~", value: "(?s).*" }];

/** For one that was checked when it was stored, and must stay open to reading and mending. */
export function parseStoredPlaybook(name: string, written: string): Parsed {
  const file = `${name}.toml`;
  const { matchers = [], ...input } = parseToml(written, file);
  return { ...playbookOf(name, input, written, file), matchers: matcherList.safeParse(matchers).data ?? NO_ALERT };
}

function playbookOf(name: string, input: Table, written: string, file: string): Parsed {
  const { data, error } = playbookSchema.safeParse(input, { error: explain });
  if (data) return { ...data, name, builtIn: false, digest: digestOf([data.checks, data.cause?.says]) };
  const lines = problemsOf(error.issues, input).map(({ path, message }) => {
    const line = path.length > 0 && lineOf(written, path);
    return [line ? `${file}:${line}` : file, dotted(path), message].filter(Boolean).join(": ");
  });
  throw new UsageError(lines.join("\n"));
}
