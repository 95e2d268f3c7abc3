import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Compiled, this file lies deeper: in dist/, or in a benchmark's own. */
const ROOT = ["../../", "../../../", "../../../../"]
  .map((up) => new URL(up, import.meta.url))
  .find((folder) => existsSync(new URL("package.json", folder)));

/** The path of a file that ships uncompiled. */
export const fromPackageRoot = (path: string): string => fileURLToPath(new URL(path, ROOT));

export const packageVersion = (): string => JSON.parse(readFileSync(fromPackageRoot("package.json"), "utf8")).version;
