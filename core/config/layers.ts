import { existsSync, realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { decodeDocument } from "../util/decode.ts";
import { describeError, UsageError } from "../util/errors.ts";
import { expandHome } from "./paths.ts";
import { type KeyPath, type Table, valueAt } from "./table.ts";
import { parseToml } from "./toml.ts";

export interface Places {
  /** `--config FILE`, which replaces the search. */
  file?: string;
  cwd: string;
  home: string;
}

export interface Layer {
  file: string;
  /** What the file's relative paths start from. */
  projectDir: string;
  text: string;
  table: Table;
}

type Source = Pick<Layer, "file" | "projectDir">;

const PARENTS_SEARCHED = 5;

const sourcesIn = (projectDir: string, names: string[]): Source[] =>
  names
    .map((name) => ({ file: join(projectDir, ".dutyroom", name), projectDir }))
    .filter(({ file }) => existsSync(file));

function projectSources(dir: string, parentsLeft: number): Source[] {
  const found = sourcesIn(dir, ["config.toml", "config.local.toml"]);
  return found.length > 0 || parentsLeft === 0 ? found : projectSources(dirname(dir), parentsLeft - 1);
}

function findSources({ file, cwd, home }: Places): Source[] {
  if (file !== undefined) {
    const path = resolve(cwd, expandHome(file, home));
    return [{ file: path, projectDir: dirname(path) }];
  }
  const sources = [...sourcesIn(home, ["config.toml"]), ...projectSources(resolve(cwd), PARENTS_SEARCHED)];
  const realFiles = sources.map((source) => realpathSync(source.file));
  return sources.filter((source, at) => realFiles.indexOf(realpathSync(source.file)) === at);
}

const READ_FAILURES: Record<string, string> = {
  ENOENT: "does not exist. Check the path given to --config.",
  EISDIR: "is a folder. Name the TOML file in it.",
  EACCES: "may not be read by this user. Change its owner or permissions.",
};

async function readLayer(source: Source): Promise<Layer> {
  const bytes = await readFile(source.file).catch((error: NodeJS.ErrnoException) => {
    const reason = READ_FAILURES[error.code ?? ""] ?? `cannot be read (${describeError(error)}). Check the path.`;
    throw new UsageError(`${source.file}: ${reason}`);
  });
  const text = decodeDocument(bytes, source.file);
  return { ...source, text, table: parseToml(text, source.file) };
}

/** The config files, earliest first, and a line about each one that could not be read. */
export async function readLayers(places: Places): Promise<{ layers: Layer[]; failures: string[] }> {
  const results = await Promise.allSettled(findSources(places).map(readLayer));
  return {
    layers: results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])),
    failures: results.flatMap((result) => (result.status === "rejected" ? [describeError(result.reason)] : [])),
  };
}

export const layerSetting = (layers: Layer[], path: KeyPath): Layer | undefined =>
  layers.findLast((layer) => valueAt(layer.table, path) !== undefined);
