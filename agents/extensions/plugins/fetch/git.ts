import { execFile } from "node:child_process";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { withSignal } from "../../../../core/util/abort.ts";
import { formatDuration, MINUTE_MS } from "../../../../core/util/clock.ts";
import { describeError } from "../../../../core/util/errors.ts";
import { runProcess } from "../../../../core/util/process.ts";
import { oneLine } from "../../../../core/util/text.ts";
import type { GitAddress } from "../address.ts";
import { badSource, type Entry, MIB, MOST_MIB, type Tree } from "../tree.ts";

const TIMEOUT_MS = 2 * MINUTE_MS;
const MOST_FETCHED_MIB = 200;
const SIZE_CHECK_MS = 200;
const KINDS: Record<string, Entry["kind"]> = { "100644": "file", "100755": "executable", "120000": "link" };

/** What git needs to find its own config, a proxy and the user's keys. */
const INHERITED = /^(PATH|HOME|SYSTEMROOT|SSH_AUTH_SOCK|GIT_SSH_COMMAND|GIT_SSL_CAINFO|(HTTPS?|ALL|NO)_PROXY)$/i;

const environment = (repository: string) => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
  GIT_DIR: repository,
  GIT_ALLOW_PROTOCOL: "https:http:ssh:file",
  GIT_TERMINAL_PROMPT: "0",
  GIT_LITERAL_PATHSPECS: "1",
});

/** Nothing is checked out, so no filter, hook, submodule or link of the repository takes effect. */
export async function withCommit<T>(
  { url, ref }: GitAddress,
  stopping: AbortSignal,
  work: (tree: Tree) => Promise<T>,
): Promise<T> {
  const repository = await mkdtemp(join(tmpdir(), "dutyroom-plugin-"));
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new Error(`It took over ${formatDuration(TIMEOUT_MS)}.`)), TIMEOUT_MS);
  const watch = setInterval(async () => {
    if ((await packedBytes(repository)) > MOST_FETCHED_MIB * MIB)
      limit.abort(new Error(`It is over ${MOST_FETCHED_MIB} MiB.`));
  }, SIZE_CHECK_MS);
  const env = environment(repository);
  const stops = [stopping, limit.signal];

  function refuse(error: unknown): never {
    const why = oneLine(describeError(error)).replace(/\.?$/, ".");
    throw badSource(`Could not fetch ${url}: ${why} Check the URL, the branch or tag, and that git here has access.`);
  }

  async function git(...args: string[]): Promise<string> {
    const request = { argv: ["git", ...args], env, maxOutputBytes: 500 };
    const { exitCode, stdout, stderr } = await withSignal(stops, (signal) => runProcess({ ...request, signal })).catch(
      refuse,
    );
    return exitCode === 0 ? stdout.text.trim() : refuse(stderr.text);
  }

  /** For output that is not text. */
  async function gitBytes(args: string[], stdin = ""): Promise<Buffer> {
    const { stdout } = await withSignal(stops, (signal) => {
      const running = promisify(execFile)("git", args, {
        env,
        signal,
        encoding: "buffer",
        maxBuffer: 2 * MOST_MIB * MIB,
      });
      running.child.stdin?.on("error", () => {}).end(stdin);
      return running;
    }).catch(refuse);
    return stdout;
  }

  try {
    await git("init", "--bare", "--quiet", "--template=");
    await git(
      "-c",
      "fetch.unpackLimit=1",
      "fetch",
      "--quiet",
      "--depth=1",
      "--no-tags",
      "--no-auto-gc",
      "--",
      url,
      ref,
    );
    const commit = await git("rev-parse", "--verify", "FETCH_HEAD^{commit}");
    return await work({
      commit,
      list: async (path) => entriesIn(await gitBytes(["ls-tree", "-r", "-l", "-z", commit, "--", path || "."])),
      async read(entries) {
        const names = entries.map(({ path }) => `${commit}:${path}\n`).join("");
        return splitBatch(await gitBytes(["cat-file", "--batch"], names), entries);
      },
    });
  } finally {
    clearTimeout(timer);
    clearInterval(watch);
    await rm(repository, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function entriesIn(listing: Buffer): Entry[] {
  return [...listing.toString().matchAll(/(\d+) \w+ \w+ +(\S+)\t([^\0]+)/g)].map(([, mode = "", size, path = ""]) => ({
    path,
    kind: KINDS[mode] ?? "other",
    bytes: Number(size) || 0,
  }));
}

/** Each object is a line that ends with its size, then its content and a line break. */
export function splitBatch(output: Buffer, entries: Entry[]): Buffer[] {
  let at = 0;
  return entries.map(({ path, bytes }) => {
    const start = output.indexOf("\n", at) + 1;
    if (!output.toString("utf8", at, start).endsWith(` blob ${bytes}\n`))
      throw badSource(`git could not read ${path}. Rename it in the repository.`);
    at = start + bytes + 1;
    return output.subarray(start, start + bytes);
  });
}

async function packedBytes(repository: string): Promise<number> {
  const folder = join(repository, "objects", "pack");
  let bytes = 0;
  // git renames its files as it goes.
  for (const name of await readdir(folder).catch(() => []))
    bytes += (await stat(join(folder, name)).catch(() => undefined))?.size ?? 0;
  return bytes;
}
