import { z } from "zod";
import { matchesGlob } from "../../../core/util/glob.ts";

/** Where sandboxed code finds the workspace. */
export const WORKSPACE_FOLDER = "/workspace";

/** The one spelling of a path inside the workspace, or undefined for one that leaves it or that Linux could not hold. */
export function tidyPath(written: string): string | undefined {
  const relative = written.startsWith(`${WORKSPACE_FOLDER}/`) ? written.slice(WORKSPACE_FOLDER.length + 1) : written;
  const names = relative.split("/").filter((name) => name !== "" && name !== ".");
  const path = names.join("/");
  const leaves = relative.startsWith("/") || names.includes("..");
  const fits = path !== "" && Buffer.byteLength(path) <= 255 && !/[\p{Cc}\p{Surrogate}]/u.test(path);
  return fits && !leaves ? path : undefined;
}

export const workspacePath = z.string().transform((written, context) => {
  const path = tidyPath(written);
  if (path) return path;
  context.addIssue('must be a path inside the workspace, such as "logs/api.txt", with no ".." and at most 255 bytes');
  return z.NEVER;
});

/** `*` stands for any characters within one name, and `**` for any number of folders. */
export function matchesPath(pattern: string, path: string): boolean {
  const names = path.split("/");
  let reached = [0];
  for (const piece of pattern.split("/")) {
    const first = reached[0];
    if (first === undefined) return false;
    reached =
      piece === "**"
        ? Array.from({ length: names.length - first + 1 }, (_, skipped) => first + skipped)
        : reached.filter((at) => at < names.length && matchesGlob(piece, names[at] ?? "")).map((at) => at + 1);
  }
  return reached.includes(names.length);
}

export const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
