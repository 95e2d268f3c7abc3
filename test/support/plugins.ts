import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { tempDir } from "./cleanup.ts";

/** Text or bytes, a link, or else JSON. A text that starts with `#!` is executable. */
export type Files = Record<string, string | Buffer | { link: string } | object>;

export function folderOf(files: Files, folder = tempDir()) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    if (typeof content === "string") writeFileSync(file, content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
    else if ("link" in content) symlinkSync(content.link, file);
    else writeFileSync(file, Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }
  return folder;
}

export function repositoryOf(files: Files) {
  const folder = tempDir();
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: folder, env, encoding: "utf8" }).trim();
  function commit(changes: Files) {
    folderOf(changes, folder);
    git("add", "--all");
    git("commit", "--quiet", "--message=Change");
    return git("rev-parse", "HEAD");
  }
  git("init", "--quiet", "--initial-branch=main");
  return { folder, url: pathToFileURL(folder).href, git, commit, first: commit(files) };
}

export const manifest = (name: string, rest = {}) => ({ ".claude-plugin/plugin.json": { name, ...rest } });

export const hookOn = (command: string, matcher?: string) => [{ matcher, hooks: [{ type: "command", command }] }];
