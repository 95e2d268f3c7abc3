import { and, asc, eq, sql } from "drizzle-orm";
import type { Progress } from "../../core/bus/signals.ts";
import type { RunEnding } from "../../core/chat/message.ts";
import { type Actor, hasRole, type Role } from "../../core/chat/roles.ts";
import type { MirrorEvent } from "../../core/mirror/events.ts";
import { events } from "../../core/mirror/tables.ts";
import type { Runtime, Tx } from "../../core/runtime/runtime.ts";
import type { Turn } from "../../core/sessions/conversation.ts";
import type { MessageInput, TaskInput } from "../../core/sessions/input.ts";
import type { Tool, ToolArgs, ToolOutcome } from "../../core/tools/tool.ts";
import type { Worded } from "../../core/util/language.ts";
import { appendHistory, countSteps, loadHistory, setRunAside } from "../history/history.ts";
import type { ModelRequest } from "../models/model.ts";
import type { Agent } from "../roster/roster.ts";
import type { Caller } from "../toolbox/call.ts";
import { ToolOffer } from "../toolbox/offer.ts";
import type { Claim } from "../worker/claim.ts";
import { watchedFrom } from "./watchers.ts";

type RunEvent = MirrorEvent extends infer Event
  ? Event extends { runId: string }
    ? Omit<Event, "runId">
    : never
  : never;

export type RunInput = MessageInput | TaskInput;

export interface FinishedCall {
  tool: string;
  args: ToolArgs;
  outcome: ToolOutcome;
}

export interface Limit {
  /** A clause such as "I reached the step limit". */
  why: Worded<string>;
  /** Nothing is left for the model to sum up with. */
  exhausted: boolean;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const signed = (text: string, { name }: Actor, at: Date): string =>
  `[${name}, ${at.toISOString().replace(/\.\d+/, "")}] ${text}`;

/** An agent's work on one input. Turns and events gather here, and reach the database together at each checkpoint. */
export class Run {
  readonly runtime: Runtime;
  readonly claim: Claim;
  readonly agent: Agent;
  readonly input: RunInput;
  /** The session's history from before this run. */
  readonly earlier: Turn[] = [];
  /** This run's turns, those of an interrupted attempt included. */
  readonly turns: Turn[] = [];
  readonly calls: FinishedCall[] = [];
  /** Aborts with the claim's signal, and when the run's time is up. */
  readonly signal: AbortSignal;
  /** Set before the run is loaded. `outside` tools are offered to the model, and run by whoever asked. */
  toolTerms: { none?: boolean; allows?(tool: Tool): boolean; outside: ModelRequest["tools"] } = { outside: [] };
  /** All that it may call. */
  tools: Tool[] = [];
  /** Those of them that its model is told of. */
  offer = new ToolOffer([], { instructions: "", teamsOwn: [], outside: [], mcpTokens: 0 });
  /** The agent's instructions, then what the features have to tell it. */
  system = "";
  /** The model's replies so far, those that compaction hides included. */
  steps = 0;
  /** An earlier attempt has stored some of its turns. */
  isResumed = false;
  /** Set once its time is up. */
  timeLimit?: Limit;
  #timer?: NodeJS.Timeout;
  readonly #timeUp = new AbortController();
  #role: Role;
  #savedTurns = 0;
  #events: { event: MirrorEvent; at: Date }[] = [];

  constructor(runtime: Runtime, claim: Claim, agent: Agent, input: RunInput) {
    this.runtime = runtime;
    this.claim = claim;
    this.agent = agent;
    this.input = input;
    this.signal = AbortSignal.any([claim.signal, this.#timeUp.signal]);
    this.#role = input.actor.role;
  }

  get id(): string {
    return this.claim.entry.runId;
  }

  get caller(): Caller {
    const { agent, input, claim, signal } = this;
    const { origin } = input;
    return {
      agent,
      actor: { ...input.actor, role: this.#role },
      session: claim.session,
      origin,
      runId: this.id,
      signal,
    };
  }

  /** Reads the history, and what an interrupted attempt had done. */
  async recall(): Promise<void> {
    const { db } = this.runtime;
    const { session } = this.claim;
    for (const { runId, turn } of await loadHistory(db, session)) {
      (runId === this.id ? this.turns : this.earlier).push(turn);
    }
    this.#savedTurns = this.turns.length;
    this.isResumed = this.turns.length > 0;
    if (!this.isResumed) return;
    this.steps = await countSteps(db, session, this.id);
    const mirrored = await db
      .select({ event: events.event })
      .from(events)
      .where(and(eq(events.sessionId, session.id), sql`${events.event}->>'runId' = ${this.id}`))
      .orderBy(asc(events.at));
    this.calls.push(...mirrored.flatMap(({ event }) => (event.type === "tool.finished" ? [event] : [])));
  }

  toolNamed(name: string): Tool | undefined {
    return name === this.offer.finder?.name ? this.offer.finder : this.tools.find((tool) => tool.name === name);
  }

  endAfter(ms: number, limit: Limit): void {
    const end = () => {
      this.timeLimit = limit;
      this.#timeUp.abort(new Error("the run's time is up"));
    };
    this.#timer = setTimeout(end, Math.min(ms, LONGEST_TIMER_MS));
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  lowerRole(role: Role): void {
    if (!hasRole(role, this.#role)) this.#role = role;
  }

  record(call: FinishedCall & { durationMs: number }): void {
    if (!this.toolNamed(call.tool)?.asksPerson) this.calls.push(call);
    this.emit({ type: "tool.finished", ...call });
  }

  add(turn: Turn): void {
    // Images are not text, and a vendor's signature covers its reasoning, so both stay as they came.
    const { redact } = this.runtime;
    const calls = turn.role === "assistant" && { toolCalls: redact(turn.toolCalls) };
    this.turns.push({ ...turn, text: redact(turn.text), ...calls });
    if (turn.role === "assistant") this.steps++;
  }

  emit(event: RunEvent): void {
    this.#events.push({ event: { ...event, runId: this.id }, at: this.runtime.clock.now() });
  }

  /** For whoever is watching. It may be lost, and the final message replaces it. */
  show(progress: Progress): void {
    const origin = watchedFrom(this.input);
    if (!origin) return;
    this.runtime.bus.publish({ type: "progress", runId: this.id, sessionId: this.claim.session.id, origin, progress });
  }

  async checkpoint(also?: (tx: Tx) => Promise<unknown>): Promise<void> {
    const [turns, emitted] = [this.turns.length, this.#events.length];
    await this.claim.commit(async (tx) => {
      this.#record(tx, emitted);
      await this.#store(tx, turns);
      await also?.(tx);
    });
    this.#savedTurns = turns;
    this.#events.splice(0, emitted);
  }

  /**
   * The last turns, the reply and the input's "done" commit together, so an input is answered exactly once.
   * If `deliver` throws, none of them do.
   */
  finish(reason: RunEnding, deliver: (tx: Tx) => Promise<void>): Promise<void> {
    return this.claim.finish(async (tx) => {
      this.#record(tx, this.#events.length);
      await deliver(tx);
      // After the last lookup, so that it travels with the reply.
      await this.#store(tx, this.turns.length);
      if (reason === "failed") await setRunAside(tx, this.claim.session, this.id);
      recordEnding(tx, this.claim, this.input, reason);
    });
  }

  #record(tx: Tx, emitted: number): void {
    for (const { event, at } of this.#events.slice(0, emitted)) tx.record(this.claim.session.id, event, at);
  }

  #store(tx: Tx, turns: number): Promise<void> {
    return appendHistory(tx, this.claim.session.id, this.id, this.turns.slice(this.#savedTurns, turns));
  }
}

export function recordEnding(tx: Tx, { entry }: Claim, { agent, kind }: RunInput, reason: RunEnding): void {
  const durationMs = tx.now.getTime() - entry.createdAt.getTime();
  tx.record(entry.sessionId, { type: "run.ended", runId: entry.runId, reason, agent, input: kind, durationMs });
}
