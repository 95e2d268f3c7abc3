import { isDeepStrictEqual } from "node:util";
import type { Layer } from "../../core/config/layers.ts";
import { layerSetting } from "../../core/config/layers.ts";
import type { Problem } from "../../core/config/problems.ts";
import { dotted, isWithin, type KeyPath, type Table, tableOf, valueAt } from "../../core/config/table.ts";
import type { EntryName } from "../../core/entries/entries.ts";
import type { StoredEntry } from "../../core/entries/stored.ts";
import { describeError } from "../../core/util/errors.ts";
import { type Editable, editableNamed } from "./editable.ts";
import { readEntry } from "./read-entry.ts";

/** What the files say, which is valid by itself. */
export interface FromFiles<Config> {
  config: Config;
  written: Table;
  layers: Layer[];
  /** The problems with references in this config, or in one with more entries. */
  check(config: Config): Problem[];
}

/** A stored entry, and how much of it the config has. */
export interface Judged extends StoredEntry {
  /** Absent if it is set aside. Less than `written` where it names something that is gone. */
  inEffect?: Table;
  /** Their paths begin inside the entry. */
  problems: Problem[];
}

export interface InEffect<Config> {
  config: Config;
  written: Table;
  stored: Judged[];
}

type Candidate = Judged & { editable?: Editable; parsed?: unknown };

export const nameOf = ({ section, id }: EntryName): string => `${section}.${id}`;

export const fileOf = (layers: Layer[], { section, id }: EntryName): string | undefined =>
  layerSetting(layers, [section, id])?.file;

export const describeProblems = (entry: Pick<Judged, "section" | "id" | "problems">): string[] =>
  entry.problems.map(({ path, message }) => `${dotted([entry.section, entry.id, ...path])}: ${message}`);

/** The files' config with as much of the stored entries as is valid beside it. No stored entry can make it throw. */
export function withStored<Config extends Table>(files: FromFiles<Config>, stored: StoredEntry[]): InEffect<Config> {
  const candidates = stored.map((entry) => candidateOf(entry, files));
  const active = () => candidates.filter(({ inEffect }) => inEffect);
  const check = checkBeside(files);
  while (active().length > 0) {
    const problems = check(active());
    const [first] = problems;
    if (!first) break;
    const blamed = active()
      .map((entry) => ({ entry, own: problemsWithin(entry, problems) }))
      .filter(({ own }) => own.length > 0);
    for (const { entry, own } of blamed) trim(entry, own);
    if (blamed.length > 0) continue;

    // It was found in a file's entry, so the stored one that brought it about has to be sought.
    const newestFirst = active().toSorted((a, b) => b.version - a.version);
    const helps = (entry: Candidate) => check(active().filter((other) => other !== entry)).length < problems.length;
    const culprit = newestFirst.find(helps) ?? newestFirst[0];
    if (culprit) setAside(culprit, `is at odds with ${dotted(first.path) || "the config"}: ${first.message}`);
  }
  return {
    config: merged(files.config, active(), "parsed"),
    written: merged(files.written, active(), "inEffect"),
    stored: candidates.map(({ editable, parsed, ...judged }) => judged),
  };
}

/** The file took it over as it was, as from an export, which adds a person's verified contacts. Later edits are the file's. */
function hasMoved({ section, id, written, replacedBy, told }: StoredEntry, files: Table): boolean {
  if (replacedBy && !told) return true;
  const partsOf = (table: unknown) => {
    const { contacts = [], ...rest }: Table = structuredClone(tableOf(table));
    return { contacts: [contacts].flat(), rest };
  };
  const [stored, inFile] = [partsOf(written), partsOf(valueAt(files, [section, id]))];
  return isDeepStrictEqual(stored.rest, inFile.rest) && stored.contacts.every((one) => inFile.contacts.includes(one));
}

function candidateOf(
  stored: StoredEntry,
  { layers, written }: Pick<FromFiles<Table>, "layers" | "written">,
): Candidate {
  const [editable, file] = [editableNamed(stored.section), fileOf(layers, stored)];
  const entry: Candidate = { ...stored, editable, problems: [] };
  if (file && hasMoved(stored, written)) return entry;
  if (file) setAside(entry, `is also in ${file}, and the file wins. Delete the stored one.`);
  else if (stored.replacedBy)
    setAside(entry, `was replaced by one in ${stored.replacedBy}. Save it again, or delete it.`);
  else if (!editable) setAside(entry, "is of a section that this release does not store. Put it in a file.");
  else {
    const { parsed, problems } = readEntry(editable, stored.written);
    Object.assign(entry, {
      parsed,
      problems: [...problems],
      inEffect: problems.length === 0 ? stored.written : undefined,
    });
  }
  return entry;
}

function setAside(entry: Candidate, message: string): void {
  entry.inEffect = undefined;
  entry.problems.push({ path: [], message });
}

/** Leaves out what the files have by themselves, such as a playbook that was deleted since they were read. */
function checkBeside<Config extends Table>(files: FromFiles<Config>): (entries: Candidate[]) => Problem[] {
  function problemsWith(entries: Candidate[]): Problem[] {
    try {
      return files.check(merged(files.config, entries, "parsed"));
    } catch (error) {
      return [{ path: [], message: describeError(error) }];
    }
  }
  return (entries) => {
    const problems = problemsWith(entries);
    const without = new Set(problems.length > 0 ? problemsWith([]).map(({ path }) => dotted(path)) : []);
    return problems.filter(({ path }) => !without.has(dotted(path)));
  };
}

const problemsWithin = ({ section, id }: EntryName, problems: Problem[]): Problem[] =>
  problems.flatMap(({ path, message }) => (isWithin(path, [section, id]) ? { path: path.slice(2), message } : []));

/** Takes out what the first problem is about, and whatever is then left incomplete. One leaver must not stop a rota. */
function trim(entry: Candidate, found: Problem[]): void {
  entry.problems.push(...found.filter(({ message }) => !entry.problems.some((known) => known.message === message)));
  const { editable } = entry;
  let [problem] = found;
  while (problem && editable && entry.inEffect) {
    const { path } = problem;
    const mayTrim = path.length > 0 && (editable.trims === "any" || editable.trims.includes(String(path[0])));
    entry.inEffect = mayTrim
      ? (without(entry.inEffect, path) ?? withoutCompanion(editable, entry.inEffect))
      : undefined;
    const read = entry.inEffect && readEntry(editable, entry.inEffect);
    entry.parsed = read?.parsed;
    problem = read?.problems[0];
  }
}

/** Without the innermost item of a list on the path, or else without its key. Nothing, if there is no such thing. */
function without(table: Table, path: KeyPath): Table | undefined {
  const lastItem = path.findLastIndex((key) => typeof key === "number");
  const cut = lastItem < 0 ? path : path.slice(0, lastItem + 1);
  if (valueAt(table, cut) === undefined) return undefined;
  const copy = structuredClone(table);
  const [parent, key = ""] = [valueAt(copy, cut.slice(0, -1)), cut.at(-1)];
  if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else delete tableOf(parent)[key];
  return copy;
}

/** A key may be of no use without one that was taken out, as a rota's `start` is without `people`. */
const withoutCompanion = (editable: Editable, table: Table): Table | undefined =>
  Object.keys(table)
    .map((key) => without(table, [key]))
    .find((less) => less && readEntry(editable, less).problems.length === 0);

/** Stored entries follow the files' in their section. */
function merged<Whole extends Table>(files: Whole, entries: Candidate[], part: "parsed" | "inEffect"): Whole {
  const sections: Record<string, Table> = {};
  for (const entry of entries) {
    const section = sections[entry.section] ?? { ...tableOf(files[entry.section]) };
    sections[entry.section] = Object.assign(section, { [entry.id]: entry[part] });
  }
  return { ...files, ...sections };
}
