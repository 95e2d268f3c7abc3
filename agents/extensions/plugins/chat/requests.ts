import { eq } from "drizzle-orm";
import { escapeMarkdown } from "../../../../core/chat/markdown.ts";
import { mayPass } from "../../../../core/db/unavailable.ts";
import { reply, type Saying } from "../../../../core/outbox/post.ts";
import { type Tx, transact } from "../../../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../../../core/util/clock.ts";
import { describeError, Refusal } from "../../../../core/util/errors.ts";
import { fetchPlugin } from "../fetch/fetch.ts";
import { browse } from "../fetch/marketplace.ts";
import { findPlugin, install, sourceOf, update } from "../installed.ts";
import type { Host } from "../load.ts";
import { reviewOf } from "../review.ts";
import { type PluginRequest, pluginRequests } from "../tables.ts";
import { catalogueWords, reviewCard, stateWords } from "./words.ts";

const SERVE_REQUESTS = "plugins:requests";
const SWEEP_MS = 10 * SECOND_MS;

/** What is left to do once the network has answered. */
type Ending = (tx: Tx) => Promise<Saying>;

export async function request(tx: Tx, asked: Omit<PluginRequest, "id">): Promise<undefined> {
  await tx.insert(pluginRequests).values(asked);
  tx.publish({ type: "nudge", job: SERVE_REQUESTS });
}

export function serveRequests(host: Host): void {
  const { runtime } = host;
  const stopping = new AbortController();

  /** Several gateways may fetch for one request. The one that deletes it answers. */
  const end = ({ id, origin, sessionId }: PluginRequest, ending: Ending) =>
    transact(runtime, async (tx) => {
      const [ours] = await tx.delete(pluginRequests).where(eq(pluginRequests.id, id)).returning();
      if (ours) await reply(tx, origin, await ending(tx), sessionId);
    });

  async function serveOldest(): Promise<boolean> {
    const [asked] = await runtime.db.select().from(pluginRequests).orderBy(pluginRequests.id).limit(1);
    if (!asked) return false;
    try {
      const ending = await fetchFor(host, asked, stopping.signal);
      stopping.signal.throwIfAborted();
      await end(asked, ending);
    } catch (err) {
      if (stopping.signal.aborted) return false;
      if (mayPass(err)) throw err;
      if (!(err instanceof Refusal)) runtime.log.error({ err }, "A /plugin command failed");
      await end(asked, async () => escapeMarkdown(describeError(err)));
    }
    return true;
  }

  runtime.background.add({
    name: SERVE_REQUESTS,
    everyMs: SWEEP_MS,
    run: serveOldest,
    windDown: () => stopping.abort(),
  });
}

async function fetchFor(
  { runtime, config }: Host,
  { action, args, actor }: PluginRequest,
  signal: AbortSignal,
): Promise<Ending> {
  const { marketplaces, plugins: grants } = config;
  if (action === "browse") {
    const catalogues = await browse(marketplaces, signal);
    return async () => catalogueWords(catalogues, args);
  }
  if (action === "install") {
    const fetched = await fetchPlugin(marketplaces, args, signal);
    return async (tx) => reviewCard(await reviewOf(tx, grants, await install(tx, fetched, actor)), tx);
  }
  const [name, source] = firstWord(args);
  const known = sourceOf(await findPlugin(runtime.db, name));
  const fetched = await fetchPlugin(marketplaces, source || known, signal);
  return async (tx) => {
    const review = await reviewOf(tx, grants, await update(tx, name, fetched, actor));
    if (review.pending) return reviewCard(review, tx);
    return (t) => t(`${name} is up to date: `, `${name} 已是最新：`) + stateWords(review, t);
  };
}

/** In lower case, as phones capitalise it, and then the rest as it was typed. */
export function firstWord(text: string): [string, string] {
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(text) ?? [];
  return [word.toLowerCase(), rest];
}
