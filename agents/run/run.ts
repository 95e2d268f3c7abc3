import type { Progress } from "../../core/bus/signals.ts";
import type { RunEnding } from "../../core/chat/message.ts";
import { hasRole, type Role } from "../../core/chat/roles.ts";
import type { MirrorEvent } from "../../core/mirror/events.ts";
import type { Runtime, Tx } from "../../core/runtime/runtime.ts";
import type { ClientTerms } from "../../core/sessions/client-terms.ts";
import type { Turn } from "../../core/sessions/conversation.ts";
import type { MessageInput, TaskInput } from "../../core/sessions/input.ts";
import type { Tool } from "../../core/tools/tool.ts";
import type { Crew } from "../agents.ts";
import { instructionsOf, leavesRoomFor, takeInEarlierTurns } from "../client/terms.ts";
import { appendHistory, countSteps, loadHistory, setRunAside } from "../history/history.ts";
import type { Agent } from "../roster/roster.ts";
import { askUser } from "../steering/questions.ts";
import { recallSteering } from "../steering/steer.ts";
import type { Caller } from "../toolbox/call.ts";
import { ToolOffer } from "../toolbox/offer.ts";
import type { Claim } from "../worker/claim.ts";
import { type Check, recallChecks } from "./footnotes.ts";
import { watchedFrom } from "./result.ts";

type RunEvent = MirrorEvent extends infer Event
  ? Event extends { runId: string }
    ? Omit<Event, "runId">
    : never
  : never;

/** An agent's work on one input. Turns and events gather here, and reach the database together at each checkpoint. */
export class Run {
  readonly crew: Crew;
  readonly runtime: Runtime;
  readonly claim: Claim;
  readonly agent: Agent;
  readonly input: MessageInput | TaskInput;
  /** The session's history from before this run. */
  readonly earlier: Turn[] = [];
  /** This run's turns, those of an interrupted attempt included. */
  readonly turns: Turn[] = [];
  readonly checks: Check[] = [];
  /** Aborts with the claim's signal, and when the run's time is up. */
  readonly signal: AbortSignal;
  /** All that it may call. */
  tools: Tool[] = [];
  /** Those of them that its model is told of. */
  offer = new ToolOffer([], { instructions: "", teamsOwn: [], clients: [], mcpTokens: 0 });
  /** The agent's instructions, then what its abilities have to tell it. */
  system = "";
  /** The model's replies so far, those that compaction hides included. */
  steps = 0;
  readonly #timeUp = new AbortController();
  #role: Role;
  #savedTurns = 0;
  #events: { event: MirrorEvent; at: Date }[] = [];

  constructor(crew: Crew, claim: Claim, agent: Agent, input: MessageInput | TaskInput) {
    this.crew = crew;
    this.runtime = crew.runtime;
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

  /** Empty unless an API client has set any. */
  get client(): ClientTerms {
    return (this.input.kind === "message" && this.input.client) || {};
  }

  async load(): Promise<void> {
    await takeInEarlierTurns(this);
    await Promise.all([this.#recall(), this.#equip()]);
    const waitedMs = this.runtime.clock.now().getTime() - this.claim.entry.createdAt.getTime();
    this.emit({ type: "run.started", agent: this.agent.name, resumed: this.turns.length > 0, waitedMs });
    if (this.turns.length === 0) for (const result of this.client.results ?? []) this.add(result);
  }

  async #recall(): Promise<void> {
    for (const { runId, turn } of await loadHistory(this.runtime.db, this.claim.session)) {
      (runId === this.id ? this.turns : this.earlier).push(turn);
    }
    this.#savedTurns = this.turns.length;
    if (this.turns.length > 0) {
      this.steps = await countSteps(this.runtime.db, this.claim.session, this.id);
      this.checks.push(...(await recallChecks(this)));
      await recallSteering(this);
    }
  }

  async #equip(): Promise<void> {
    const { client } = this;
    const tools = client.toolFree ? [] : await this.crew.toolbox.toolsOf(this.agent);
    // Nobody waits in a chat to answer a task's question.
    this.tools = tools.filter((tool) =>
      this.input.kind === "message" ? leavesRoomFor(client, tool) : tool.name !== askUser.name,
    );
    this.offer = new ToolOffer(this.tools, {
      instructions: this.agent.system,
      teamsOwn: Object.keys(this.crew.config.tools),
      clients: client.tools ?? [],
      mcpTokens: this.agent.settings.max_mcp_tool_tokens,
    });
    const briefings = await Promise.all(
      this.crew.abilities.map((ability) => ability.briefing?.(this.caller, this.tools)),
    );
    this.system = [this.agent.system, ...briefings, ...instructionsOf(client)].filter(Boolean).join("\n\n");
  }

  endTime(): void {
    this.#timeUp.abort(new Error("the run's time is up"));
  }

  lowerRole(role: Role): void {
    if (!hasRole(role, this.#role)) this.#role = role;
  }

  record(check: Check & { durationMs: number }): void {
    if (check.tool !== askUser.name) this.checks.push(check);
    this.emit({ type: "tool.finished", ...check });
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
    const [turns, events] = [this.turns.length, this.#events.length];
    await this.claim.commit(async (tx) => {
      await this.#save(tx, turns, events);
      await also?.(tx);
    });
    this.#savedTurns = turns;
    this.#events.splice(0, events);
  }

  /**
   * The last turns, the reply and the input's "done" commit together, so an input is answered exactly once.
   * If `deliver` throws, none of them do.
   */
  finish(reason: RunEnding, deliver: (tx: Tx) => Promise<void>): Promise<void> {
    return this.claim.finish(async (tx) => {
      await Promise.all([this.#save(tx, this.turns.length, this.#events.length), deliver(tx)]);
      if (reason === "failed") await setRunAside(tx, this.claim.session, this.id);
      recordEnding(tx, this.claim, this.input, reason);
    });
  }

  async #save(tx: Tx, turns: number, events: number): Promise<void> {
    const sessionId = this.claim.session.id;
    for (const { event, at } of this.#events.slice(0, events)) tx.record(sessionId, event, at);
    await appendHistory(tx, sessionId, this.id, this.turns.slice(this.#savedTurns, turns));
  }
}

export function recordEnding(tx: Tx, { entry }: Claim, { agent, kind }: Run["input"], reason: RunEnding): void {
  const durationMs = tx.now.getTime() - entry.createdAt.getTime();
  tx.record(entry.sessionId, { type: "run.ended", runId: entry.runId, reason, agent, input: kind, durationMs });
}
