import { posix } from "node:path";
import { Refusal } from "../../../core/util/errors.ts";
import { pathWithin } from "./address.ts";

const MOST_FILES = 2000;
export const MOST_MIB = 20;
export const MIB = 1024 * 1024;

export interface Entry {
  /** From the tree's root, with forward slashes. */
  path: string;
  kind: "file" | "executable" | "link" | "other";
  bytes: number;
}

/** A folder or a commit. */
export interface Tree {
  commit?: string;
  /** The file at `path`, or all that is beneath it. No link is followed. */
  list(path: string): Promise<Entry[]>;
  /** A link's content is its target. */
  read(entries: Entry[]): Promise<Buffer[]>;
}

export interface PluginFile {
  content: Buffer;
  executable: boolean;
}

export interface Ignored {
  part: string;
  reason: string;
}

/** A plugin's folder in memory. It holds plain files only, so nothing that is made from it can lead elsewhere. */
export interface Snapshot {
  files: Map<string, PluginFile>;
  ignored: Ignored[];
}

export const badSource = (why: string) => new Refusal(400, "bad_source", why);

export function checkSize(files: number, bytes: number): void {
  if (files <= MOST_FILES && bytes <= MOST_MIB * MIB) return;
  const limit = `A plugin may have ${MOST_FILES} files and ${MOST_MIB} MiB, and this has more.`;
  throw new Refusal(413, "too_large", `${limit} Name the plugin's own folder, or leave out what it does not need.`);
}

export async function snapshotOf(tree: Tree, folder: string): Promise<Snapshot> {
  const prefix = folder && `${folder}/`;
  const listed = (await tree.list(folder)).filter(({ path }) => path.startsWith(prefix));
  if (listed.length === 0) throw badSource(`There are no files in ${folder || "the source"}. Check the path.`);
  checkSize(listed.length, sum(listed.map(({ bytes }) => bytes)));

  const { files, ignored }: Snapshot = { files: new Map(), ignored: [] };
  const within = ({ path }: Entry) => path.slice(prefix.length);
  const usable = listed.filter((entry) => {
    const obstacle = obstacleTo(entry, within(entry));
    if (obstacle) ignored.push({ part: within(entry), reason: obstacle });
    return !obstacle;
  });
  const contents = await tree.read(usable);
  const links = new Map<string, string>();
  for (const [at, entry] of usable.entries()) {
    const content = contents[at] ?? Buffer.alloc(0);
    if (entry.kind === "link") links.set(within(entry), content.toString());
    else files.set(within(entry), { content, executable: entry.kind === "executable" });
  }
  return withLinksCopied({ files, ignored }, links);
}

function obstacleTo({ kind }: Entry, path: string): string | undefined {
  if (kind === "other") return "It is a submodule or a special file. Copy its content into the plugin.";
  const isSafe = pathWithin(path) === path && Buffer.byteLength(path) <= 1024 && !/(^|\/)\.git(\/|$)/i.test(path);
  return isSafe ? undefined : "Its name is not safe on every system. Rename it.";
}

function withLinksCopied({ files, ignored }: Snapshot, links: Map<string, string>): Snapshot {
  const all = new Map(files);
  for (const [link, written] of links) {
    const target = posix.isAbsolute(written) ? undefined : pathWithin(posix.join(posix.dirname(link), written));
    const found = [...files].filter(([path]) => target && (path === target || path.startsWith(`${target}/`)));
    for (const [path, file] of found) all.set(link + path.slice(target?.length), file);
    if (found.length === 0) {
      ignored.push({ part: link, reason: "It is a link that leads to no file within the plugin. Copy the file in." });
    }
    checkSize(all.size, sum([...all.values()].map(({ content }) => content.length)));
  }
  return { files: new Map([...all].sort(([a], [b]) => (a < b ? -1 : 1))), ignored };
}

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
