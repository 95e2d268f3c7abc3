import { posix } from "node:path";
import { z } from "zod";
import { didYouMean } from "../../../../core/config/suggest.ts";
import type { Table } from "../../../../core/config/table.ts";
import { readUpTo } from "../../../../core/net/bodies.ts";
import { withTimeout } from "../../../../core/util/abort.ts";
import { SECOND_MS } from "../../../../core/util/clock.ts";
import { describeError, Refusal } from "../../../../core/util/errors.ts";
import { type GitAddress, gitAddress, isRemoteIndex, parseGitUrl, pathWithin } from "../address.ts";
import type { MarketplaceSettings } from "../config.ts";
import { blurb, parseJson, shaped } from "../layout/formats.ts";
import { badSource, MIB, type Tree } from "../tree.ts";
import { folderTree } from "./folder.ts";
import { withCommit } from "./git.ts";

const INDEX = ".claude-plugin/marketplace.json";
const LARGEST_INDEX_MIB = 5;
const DOWNLOAD_MS = 30 * SECOND_MS;

const remoteSchema = z.object({
  source: z.string(),
  ...z.object({ repo: z.string(), url: z.string(), path: z.string(), ref: z.string(), sha: z.string() }).partial()
    .shape,
});

const indexSchema = z.object({
  metadata: z.object({ pluginRoot: z.string().optional() }).optional(),
  plugins: z.array(z.looseObject({ name: z.string(), description: blurb, version: blurb })),
});

/** A folder of the marketplace's own tree, another repository, or why it cannot be fetched. */
type Place = { tree: Tree; path: string } | { git: GitAddress } | { unsupported: string };

export interface Offer {
  name: string;
  description: string;
  version: string;
  /** As written. It may hold keys of a manifest. */
  entry: Table;
  place: Place;
}

export type Marketplaces = Record<string, MarketplaceSettings>;

/** The offers can be fetched until `work` ends. */
export async function withOffers<T>(
  marketplaces: Marketplaces,
  id: string,
  signal: AbortSignal,
  work: (offers: Offer[]) => Promise<T> | T,
): Promise<T> {
  const { url = "", folder } = (Object.hasOwn(marketplaces, id) && marketplaces[id]) || noMarketplace(marketplaces, id);
  const isLocal = folder !== undefined || url.startsWith("file:");
  const offersIn = (bytes: Buffer, home?: { tree: Tree; path: string }): Offer[] => {
    const { metadata, plugins } = shaped(indexSchema, parseJson(bytes, INDEX), INDEX);
    return plugins.map((entry) => {
      const { name, description, version, source } = entry;
      const place =
        typeof source === "string" ? beside(home, source, metadata?.pluginRoot) : elsewhere(source, isLocal);
      return { name, description, version, entry, place };
    });
  };
  const inTree = async (tree: Tree, path: string) => work(offersIn(await readIndex(tree, path), { tree, path }));

  if (folder !== undefined) return inTree(await folderTree(folder), "");
  const address = !isRemoteIndex(url) && parseGitUrl(url);
  if (address) return withCommit(address, signal, (tree) => inTree(tree, address.path));
  return work(offersIn(await download(url, signal)));
}

function noMarketplace(marketplaces: Marketplaces, id: string): never {
  const hint = didYouMean(id, Object.keys(marketplaces)) || ` Add [marketplaces.${id}] to the config.`;
  throw new Refusal(404, "no_such_marketplace", `There is no marketplace named "${id}".${hint}`);
}

async function readIndex(tree: Tree, folder: string): Promise<Buffer> {
  const path = posix.join(folder, INDEX);
  const found = (await tree.list(path)).filter((one) => one.path === path && one.bytes <= LARGEST_INDEX_MIB * MIB);
  const [index] = await tree.read(found);
  if (!index) throw badSource(`It has no ${path} of up to ${LARGEST_INDEX_MIB} MiB. Correct its url or folder.`);
  return index;
}

async function download(url: string, stopping: AbortSignal): Promise<Buffer> {
  try {
    return await withTimeout(DOWNLOAD_MS, stopping, async (signal) => {
      const response = await fetch(url, { signal });
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      const { body, truncated } = await readUpTo(LARGEST_INDEX_MIB * MIB, response.body);
      if (truncated) throw new Error(`it is over ${LARGEST_INDEX_MIB} MiB`);
      return body;
    });
  } catch (error) {
    throw badSource(`Could not fetch ${url} (${describeError(error)}). Check the marketplace's url.`);
  }
}

function beside(home: { tree: Tree; path: string } | undefined, source: string, pluginRoot = "."): Place {
  if (!home) return { unsupported: "Its source is a folder beside the index. Give the marketplace's git URL instead." };
  const path = pathWithin(/^\.?\//.test(source) ? source : `${pluginRoot}/${source}`);
  if (path === undefined) return { unsupported: "Its source leads out of the marketplace's folder." };
  return { tree: home.tree, path: [home.path, path].filter(Boolean).join("/") };
}

function elsewhere(source: unknown, isLocal: boolean): Place {
  const { data } = remoteSchema.safeParse(source);
  if (!data || !["github", "url", "git-subdir"].includes(data.source))
    return { unsupported: "Its source is neither a folder nor a git repository." };
  const { repo = "", url = repo, sha, ref, path } = data;
  const git = gitAddress(/^[\w-]+\/[\w.-]+$/.test(url) ? `https://github.com/${url}` : url, sha ?? ref, path);
  if (!git) return { unsupported: "Its git URL, ref or path is not valid." };
  return git.url.startsWith("file:") && !isLocal
    ? { unsupported: "A remote index may not name a file here." }
    : { git };
}

export interface Catalogue {
  name: string;
  source: string;
  problem: string | null;
  plugins: { name: string; description: string; version: string; source: string; unsupported: string | null }[];
}

/** One that cannot be read says why, and hides no other. */
export const browse = (marketplaces: Marketplaces, signal: AbortSignal): Promise<Catalogue[]> =>
  Promise.all(
    Object.entries(marketplaces).map(async ([id, { url, folder = "" }]) => {
      const show = ({ name, description, version, place }: Offer) => ({
        ...{ name, description, version, source: `${name}@${id}` },
        unsupported: "unsupported" in place ? place.unsupported : null,
      });
      const known = { name: id, source: url ?? folder };
      try {
        return { ...known, problem: null, plugins: await withOffers(marketplaces, id, signal, (all) => all.map(show)) };
      } catch (error) {
        return { ...known, problem: describeError(error), plugins: [] };
      }
    }),
  );
