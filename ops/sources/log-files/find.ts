import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { filePath } from "../../../core/config/fields.ts";
import { describeError } from "../../../core/errors.ts";
import { matchesGlob } from "../../../core/glob.ts";
import { SourceFailure } from "../logs/survey.ts";
import { namesBefore } from "./rotation.ts";

export const pathsField = z
  .array(filePath)
  .min(1, "must name at least one file")
  .refine((paths) => paths.every((path) => !path.includes("**")), "** is not supported; write one * for each folder")
  .describe("Files to read, with their rotated copies. * stands for any part of one name");

export interface LogFile {
  path: string;
  /** Where it was written, before it was rotated. */
  original: string;
  bytes: number;
  modifiedMs: number;
}

/** The regular files that a source's paths lead to, the last written first. Throws when there is none. */
export async function findFiles({ id, paths }: { id: string; paths: string[] }) {
  const files = new Map<string, Omit<LogFile, "original">>();
  const gaps: string[] = [];
  for (const pattern of paths) {
    let matched = false;
    try {
      for (const path of await expand(pattern, true)) {
        const stats = await stat(path, { bigint: true }).catch(unlessAbsent);
        if (!stats?.isFile()) continue;
        matched = true;
        // A link such as current.log leads to a file that is also matched by its own name.
        files.set(`${stats.dev}:${stats.ino}`, { path, bytes: Number(stats.size), modifiedMs: Number(stats.mtimeMs) });
      }
      if (!matched) gaps.push(`No file matches ${pattern}. Check sources.${id}.paths.`);
    } catch (error) {
      gaps.push(`Cannot list ${pattern}: ${describeError(error)}.`);
    }
  }
  if (files.size === 0) throw new SourceFailure(gaps.join(" "));
  const found = new Set([...files.values()].map(({ path }) => path));
  const withOriginals = [...files.values()].map((file): LogFile => {
    const [sure = "", possible = ""] = namesBefore(basename(file.path)).map((name) => join(dirname(file.path), name));
    return { ...file, original: found.has(possible) ? possible : sure };
  });
  return { files: withOriginals.sort((a, b) => b.modifiedMs - a.modifiedMs), gaps };
}

async function expand(pattern: string, withRotated = false): Promise<string[]> {
  if (!withRotated && !pattern.includes("*")) return [pattern];
  const wanted = basename(pattern);
  const fits = (name: string) =>
    [name, ...(withRotated ? namesBefore(name) : [])].some((one) => matchesGlob(wanted, one));
  const paths: string[] = [];
  for (const folder of await expand(dirname(pattern))) {
    const names = (await readdir(folder).catch(unlessAbsent)) ?? [];
    paths.push(...names.filter(fits).map((name) => join(folder, name)));
  }
  return paths;
}

function unlessAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
}
