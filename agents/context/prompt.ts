import type { Turn } from "../../core/sessions/conversation.ts";
import { loadRows, loadView, NOT_LOADED, saveView } from "../history/history.ts";
import type { Model, ModelRequest } from "../models/model.ts";
import { estimateTokens } from "../models/tokens.ts";
import type { Providers } from "../run/providers.ts";
import type { Run } from "../run/run.ts";
import { compactHistory } from "./compact.ts";

/** Compacting well below the limit lets many turns pass before the prefix changes again. */
const SHARE_AFTER_COMPACTION = 0.6;
const SHARE_AFTER_OVERFLOW = 0.4;
const LEAST_ROOM_TOKENS = 500;

/** What one run shows its model. The run's own turns stay whole. */
export class Prompt {
  readonly #run: Run;
  readonly #providers: Providers;
  /** Stands for the earlier history and the first `#covered` of the run's turns. */
  #start: Turn[];
  #covered = 0;

  constructor(run: Run, providers: Providers) {
    this.#run = run;
    this.#providers = providers;
    this.#start = run.earlier;
  }

  get #turns(): Turn[] {
    return [...this.#start, ...this.#run.turns.slice(this.#covered)];
  }

  /** `overflowed`: the vendor has just refused it, whatever our estimate says. */
  async fit(fixed: ModelRequest, model: Model, overflowed: boolean): Promise<ModelRequest> {
    const { agent } = this.#run;
    const fixedTokens = estimateTokens({ ...fixed, turns: [] });
    const free = model.contextWindow - model.outputLimit - fixedTokens;
    const allowed = model.contextWindow * agent.settings.auto_compact_threshold - fixedTokens;
    // Many tools can use up the threshold by themselves, and the conversation must still get some room.
    const room = Math.max(allowed > LEAST_ROOM_TOKENS ? Math.min(allowed, free) : free / 2, LEAST_ROOM_TOKENS);
    const tokens = estimateTokens(this.#turns);
    if (overflowed) await this.#compact(model, Math.max(tokens * SHARE_AFTER_OVERFLOW, LEAST_ROOM_TOKENS / 2));
    else if (tokens > room || this.#start.includes(NOT_LOADED))
      await this.#compact(model, room * SHARE_AFTER_COMPACTION);
    return { ...fixed, turns: this.#turns };
  }

  /** What a vendor has refused once would cost every later turn a second request. */
  async dropSignaturesOf(author: string): Promise<void> {
    const { claim } = this.#run;
    await this.#run.checkpoint();
    await claim.commit(async (tx) => {
      const view = await loadView(tx, claim.session);
      const [newest] = await loadRows(tx, claim.session, 0, 1);
      const unsignedThrough = { ...view.unsignedThrough, [author]: newest?.id ?? 0 };
      await saveView(tx, claim.session.id, { ...view, unsignedThrough });
    });
    const isRefused = (turn: Turn) => turn.role === "assistant" && turn.vendor?.model === author;
    this.#replace(this.#turns.map((turn) => (isRefused(turn) ? { ...turn, vendor: undefined } : turn)));
  }

  async #compact(model: Model, tokens: number): Promise<void> {
    const run = this.#run;
    // A view names turns by their rows, so they must all be stored first.
    await run.checkpoint();
    const { view, turns, ...measures } = await compactHistory(
      { runtime: run.runtime, providers: this.#providers, caller: run.caller, model },
      { tokens, mustSummarise: this.#start.includes(NOT_LOADED) },
    );
    const sessionId = run.claim.session.id;
    await run.claim.commit(async (tx) => {
      await saveView(tx, sessionId, view);
      tx.record(sessionId, { type: "context.compacted", runId: run.id, ...measures });
    });
    this.#replace(turns);
  }

  #replace(turns: Turn[]): void {
    this.#start = turns;
    this.#covered = this.#run.turns.length;
  }
}
