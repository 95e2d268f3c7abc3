import { access, constants, readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { filePath } from "../../../../core/config/fields.ts";
import type { ProbeResult } from "../../../../core/features/finding.ts";
import { describeError } from "../../../../core/util/errors.ts";
import { matchesGlob } from "../../../../core/util/glob.ts";
import { probeFailed } from "../../source.ts";
import { SourceFailure } from "../../toolkit/survey.ts";
import { FOLDER_OF_COPIES, namesBefore } from "./rotation.ts";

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

/**
 * The regular files that a source's paths lead to, the last written first. Throws when there is none.
 * Folders of copies are entered only if they have changed since `fromMs`.
 */
export async function findFiles({ id, paths }: { id: string; paths: string[] }, fromMs = Number.POSITIVE_INFINITY) {
  const files = new Map<string, Omit<LogFile, "original"> & { home: string }>();
  const gaps: string[] = [];
  const unlisted = (what: string) => (error: unknown) => {
    gaps.push(`Cannot list ${what}: ${describeError(error)}.`);
    return undefined;
  };

  async function collect(folder: string, wanted: string, home = folder): Promise<number> {
    let count = 0;
    for (const name of await namesIn(folder)) {
      const fits = [name, ...namesBefore(name)].some((one) => matchesGlob(wanted, one));
      const holdsCopies = folder === home && FOLDER_OF_COPIES.test(name);
      const path = join(folder, name);
      const stats = (fits || holdsCopies) && (await stat(path, { bigint: true }).catch(unlessAbsent));
      if (!stats) continue;
      const modifiedMs = Number(stats.mtimeMs);
      if (holdsCopies && stats.isDirectory() && modifiedMs >= fromMs)
        count += (await collect(path, wanted, home).catch(unlisted(path))) ?? 0;
      if (!fits || !stats.isFile()) continue;
      count++;
      // A link such as current.log leads to a file that is also matched by its own name.
      files.set(`${stats.dev}:${stats.ino}`, { path, home, bytes: Number(stats.size), modifiedMs });
    }
    return count;
  }

  for (const pattern of paths) {
    try {
      let count = 0;
      for (const folder of await expand(dirname(pattern))) count += await collect(folder, basename(pattern));
      if (count === 0) gaps.push(`No file matches ${pattern}. Check sources.${id}.paths.`);
    } catch (error) {
      unlisted(pattern)(error);
    }
  }
  if (files.size === 0) throw new SourceFailure(gaps.join(" "));
  const found = new Set([...files.values()].map(({ path }) => path));
  const withOriginals = [...files.values()].map(({ home, ...file }): LogFile => {
    const [sure = "", possible = ""] = namesBefore(basename(file.path)).map((name) => join(home, name));
    return { ...file, original: found.has(possible) ? possible : sure };
  });
  return { files: withOriginals.sort((a, b) => b.modifiedMs - a.modifiedMs), gaps };
}

async function expand(pattern: string): Promise<string[]> {
  if (!pattern.includes("*")) return [pattern];
  const paths: string[] = [];
  for (const folder of await expand(dirname(pattern))) {
    const names = (await namesIn(folder)).filter((name) => matchesGlob(basename(pattern), name));
    paths.push(...names.map((name) => join(folder, name)));
  }
  return paths;
}

const namesIn = async (folder: string) => (await readdir(folder).catch(unlessAbsent)) ?? [];

function unlessAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
}

export async function probeFiles(source: { id: string; paths: string[] }): Promise<string | ProbeResult> {
  const { files, gaps } = await findFiles(source);
  const unreadable = (path: string) => gaps.push(`Cannot read ${path}. Give this user read access.`);
  for (const { path } of files) await access(path, constants.R_OK).catch(() => unreadable(path));
  return gaps.length > 0 ? probeFailed(...gaps) : `readable files: ${files.length}`;
}
