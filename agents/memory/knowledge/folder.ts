import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { extname, join, sep } from "node:path";
import { readContent } from "../../../core/files/content.ts";
import type { Snapshot } from "./documents.ts";
import type { Format } from "./sections.ts";

const FORMATS: Record<string, Format> = {
  ".md": "markdown",
  ".markdown": "markdown",
  ".mdx": "markdown",
  ".txt": "text",
  ".text": "text",
  ".html": "html",
  ".htm": "html",
};
const LARGEST_FILE_BYTES = 2 * 1024 * 1024;

export async function readFolder(path: string, skip: (file: string, why: string) => void): Promise<Snapshot> {
  const root = await realpath(path);
  if (!(await stat(root)).isDirectory()) {
    throw new Error("It is a file. Give a folder, or for an SQLite file, also set `table`.");
  }
  const files: { file: string; path: string; format: Format; size: number; changedMs: number }[] = [];
  const visited = new Set([root]);

  async function walk(folder: string, prefix: string): Promise<void> {
    for (const name of (await readdir(folder)).sort()) {
      if (/^(\.|~\$|node_modules$)/.test(name)) continue;
      // A Kubernetes volume is made of links. One that dangles or leaves the folder is not followed.
      const path = await realpath(join(folder, name)).catch(() => "");
      if (!path.startsWith(join(root, sep)) || visited.has(path)) continue;
      const [info, format] = [await stat(path), FORMATS[extname(name).toLowerCase()]];
      if (info.isDirectory()) {
        visited.add(path);
        await walk(path, `${prefix}${name}/`);
      } else if (info.isFile() && format) {
        files.push({ file: prefix + name, path, format, size: info.size, changedMs: info.ctimeMs });
      }
    }
  }
  await walk(root, "");

  return {
    version: JSON.stringify(files),
    isEmpty: files.length === 0,
    async *documents() {
      for (const { file, path, format, size } of files) {
        const content = await textOf(path, size).catch((error: Error) => skip(file, error.message));
        if (content) yield { file, content, format };
      }
    },
  };
}

async function textOf(path: string, size: number): Promise<string> {
  if (size > LARGEST_FILE_BYTES) throw new Error("It is over 2 MB. Split it into smaller files.");
  const content = readContent(await readFile(path));
  if (content && "text" in content) return content.text;
  throw new Error("It does not read as text. Save it as UTF-8.");
}
