import { createHash } from "node:crypto";
import { basename, isAbsolute } from "node:path";
import { didYouMean } from "../../../../core/config/suggest.ts";
import type { Table } from "../../../../core/config/table.ts";
import { Refusal } from "../../../../core/util/errors.ts";
import { type GitAddress, parseGitUrl } from "../address.ts";
import { type Contents, readContents } from "../layout/contents.ts";
import { badSource, type PluginFile, snapshotOf, type Tree } from "../tree.ts";
import { folderTree } from "./folder.ts";
import { withCommit } from "./git.ts";
import { type Marketplaces, withOffers } from "./marketplace.ts";

/** Short enough to type on a phone. A stored revision's files are never replaced, so a collision gains nothing. */
const REVISION_LENGTH = 12;

export interface Fetched {
  source: string;
  revision: string;
  commit?: string;
  contents: Contents;
  files: (PluginFile & { path: string; digest: string })[];
}

const sha256 = (data: string | Buffer) => createHash("sha256").update(data).digest("hex");

/** Reads a plugin from `NAME@MARKETPLACE`, a git URL or a folder. Nothing of it is run. */
export async function fetchPlugin(marketplaces: Marketplaces, source: string, signal: AbortSignal): Promise<Fetched> {
  async function read(tree: Tree, path: string, folderName: string, entry?: Table): Promise<Fetched> {
    const snapshot = await snapshotOf(tree, path);
    const contents = readContents(snapshot, folderName, entry);
    const files = [...snapshot.files].map(([path, file]) => ({ path, ...file, digest: sha256(file.content) }));
    const identity = JSON.stringify([
      contents,
      files.map(({ path, executable, digest }) => [path, executable, digest]),
    ]);
    return { source, revision: sha256(identity).slice(0, REVISION_LENGTH), commit: tree.commit, contents, files };
  }
  const fromGit = (git: GitAddress, entry?: Table) =>
    withCommit(git, signal, (tree) => read(tree, git.path, basename(git.path || git.url, ".git"), entry));

  const [, name, marketplace] = /^([\w.-]+)@([\w-]+)$/.exec(source) ?? [];
  if (name && marketplace) {
    return withOffers(marketplaces, marketplace, signal, (offers) => {
      const names = offers.map((offer) => offer.name);
      const { place, entry } = offers[names.indexOf(name)] ?? notOffered(name, marketplace, names);
      if ("unsupported" in place) throw badSource(`${source} cannot be installed. ${place.unsupported}`);
      return "git" in place ? fromGit(place.git, entry) : read(place.tree, place.path, name, entry);
    });
  }
  if (isAbsolute(source)) return read(await folderTree(source), "", basename(source));
  const git = parseGitUrl(source);
  if (git) return fromGit(git);
  throw badSource(
    "The source must be NAME@MARKETPLACE, a folder's full path, or a git URL such as https://HOST/REPO.git#TAG. " +
      "Keep passwords and tokens out of it: give git a credential helper or an SSH key.",
  );
}

function notOffered(name: string, marketplace: string, names: string[]): never {
  const hint = didYouMean(name, names) || " /plugin browse lists what it has.";
  throw new Refusal(404, "no_such_plugin", `The marketplace ${marketplace} has no plugin named "${name}".${hint}`);
}
