import type { Origin } from "../../../../core/chat/address.ts";
import { escapeMarkdown } from "../../../../core/chat/markdown.ts";
import type { Actor } from "../../../../core/chat/roles.ts";
import { mayPass } from "../../../../core/db/unavailable.ts";
import { defineJob } from "../../../../core/jobs/jobs.ts";
import { reply, type Saying } from "../../../../core/outbox/post.ts";
import type { Job } from "../../../../core/runtime/background.ts";
import type { Tx } from "../../../../core/runtime/runtime.ts";
import { describeError, Refusal } from "../../../../core/util/errors.ts";
import { fetchPlugin } from "../fetch/fetch.ts";
import { browse } from "../fetch/marketplace.ts";
import { findPlugin, install, sourceOf, update } from "../installed.ts";
import type { PluginSetup } from "../load.ts";
import { reviewOf } from "../review.ts";
import { catalogueWords, reviewCard, stateWords } from "./words.ts";

/** A `/plugin` command that needs the network, which its own transaction must not wait for. */
interface PluginRequest {
  action: "install" | "update" | "browse";
  args: string;
  actor: Actor;
  origin: Origin;
  sessionId: string;
}

const serving = defineJob<PluginRequest>("plugins:requests");

/** What is left to do once the network has answered. */
type Ending = (tx: Tx) => Promise<Saying>;

export async function request(tx: Tx, asked: PluginRequest): Promise<undefined> {
  await serving.schedule(tx, asked, { sessionId: asked.sessionId });
}

const answer =
  ({ origin, sessionId }: PluginRequest, ending: Ending) =>
  async (tx: Tx) =>
    reply(tx, origin, await ending(tx), sessionId);

export const serveRequests = (setup: PluginSetup): Job =>
  serving.handledBy(setup.runtime, {
    role: "gateway",
    atOnce: 1,
    run: async (asked, { signal }) => answer(asked, await fetchFor(setup, asked, signal)),
    giveUp(asked, err) {
      if (mayPass(err)) return undefined;
      if (!(err instanceof Refusal)) setup.runtime.log.error({ err }, "A /plugin command failed");
      return answer(asked, async () => escapeMarkdown(describeError(err)));
    },
  });

async function fetchFor(
  { runtime, config }: PluginSetup,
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
