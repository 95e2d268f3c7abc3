import { randomUUID } from "node:crypto";
import type { ToolCall, ToolTurn } from "../../core/sessions/conversation.ts";
import { callSignature, describeOutcome, type ToolOutcome } from "../../core/tools/tool.ts";
import { clip } from "../../core/util/text.ts";
import { findTool, type Toolbox } from "../toolbox/toolbox.ts";
import type { Hooks } from "./hooks.ts";
import type { FinishedCall, Run } from "./run.ts";

type Request = Omit<ToolCall, "id">;
type Finished = FinishedCall & { durationMs: number };

export interface CallSetup {
  toolbox: Toolbox;
  hooks: Hooks;
  parallelReads: number;
}

const LONGEST_SUMMARY = 2000;

const keyOf = ({ id, name, args }: ToolCall) => `${id} ${callSignature(name, args)}`;

/** The calls of one step. Reads overlap each other and the model's stream; a write has the floor to itself. */
export class ToolCalls {
  /** Set once the model has put a question, which ends the run. */
  question?: ToolCall;
  readonly #run: Run;
  readonly #setup: CallSetup;
  readonly #early = new Map<string, { result: Promise<Finished>; settle(stands: boolean): void }>();
  readonly #over = new AbortController();
  readonly #waiting: (() => void)[] = [];
  #freePlaces: number;
  #writeAnnounced = false;

  constructor(run: Run, setup: CallSetup) {
    this.#setup = setup;
    this.#run = run;
    this.#freePlaces = setup.parallelReads;
  }

  /** Nothing is recorded yet, since the attempt that announced the call may still fail. */
  startEarly(call: ToolCall): void {
    this.#dropEarly((key) => key === keyOf(call));
    this.#writeAnnounced ||= this.#runsAlone(call);
    if (this.#writeAnnounced) return;
    let settle = (_stands: boolean) => {};
    const stands = new Promise<boolean>((resolve) => {
      settle = resolve;
    });
    const result = this.#execute(call, stands);
    result.catch(() => {});
    this.#early.set(keyOf(call), { result, settle });
  }

  /** One result for each call, in the calls' order. */
  async finish(calls: ToolCall[]): Promise<ToolTurn[]> {
    const firstAlone = calls.findIndex((call) => this.#runsAlone(call));
    const leading = calls.slice(0, firstAlone < 0 ? undefined : firstAlone).map(keyOf);
    this.#dropEarly((key) => !leading.includes(key));
    for (const { settle } of this.#early.values()) settle(true);

    const results: Promise<ToolTurn>[] = [];
    for (const call of calls) {
      const alone = this.#runsAlone(call);
      if (alone) await Promise.all(results);
      results.push(this.#resultOf(call));
      if (alone) await Promise.all(results);
    }
    return Promise.all(results);
  }

  /** Runs calls that code makes. They are recorded in order, and those that finished are kept if the run is stopped. */
  async runAll(requests: Request[]): Promise<void> {
    const results = await Promise.allSettled(requests.map((request) => this.#execute(request)));
    for (const result of results) if (result.status === "fulfilled") this.#run.record(result.value);
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  /** Cancels what dropped attempts left running. */
  close(): void {
    this.#dropEarly(() => true);
    if (this.#freePlaces < this.#setup.parallelReads) this.#over.abort();
  }

  #dropEarly(isDropped: (key: string) => boolean): void {
    for (const [key, { settle }] of this.#early) {
      if (!isDropped(key)) continue;
      settle(false);
      this.#early.delete(key);
    }
  }

  #runsAlone({ name }: Request): boolean {
    const tool = this.#run.toolNamed(name);
    return tool?.effect === "write" || tool?.asksPerson === true;
  }

  async #resultOf(call: ToolCall): Promise<ToolTurn> {
    const header = { role: "tool", callId: call.id, name: call.name } as const;
    if (this.question) return { ...header, text: "Not run: wait for the reply to your question.", failed: false };
    const finished = await (this.#early.get(keyOf(call))?.result ?? this.#execute(call));
    this.#run.record(finished);
    const { outcome } = finished;
    if (this.#run.toolNamed(call.name)?.asksPerson && outcome.status === "ok") this.question = call;
    const label = (await this.#setup.hooks.first((hook) => hook.labelResult?.(this.#run, finished))) ?? "";
    return { ...header, text: label + describeOutcome(outcome), failed: outcome.status === "failed" };
  }

  async #execute(request: Request, stands?: Promise<boolean>): Promise<Finished> {
    if (this.#freePlaces-- <= 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const startedAt = performance.now();
      const outcome = await this.#outcomeOf(request, stands);
      return { tool: request.name, args: request.args, outcome, durationMs: Math.round(performance.now() - startedAt) };
    } finally {
      this.#freePlaces++;
      this.#waiting.shift()?.();
    }
  }

  async #outcomeOf(request: Request, stands?: Promise<boolean>): Promise<ToolOutcome> {
    const [run, { toolbox }] = [this.#run, this.#setup];
    const signal = AbortSignal.any([run.signal, this.#over.signal]);
    signal.throwIfAborted();
    const { finder } = run.offer;
    const tool = findTool(finder ? [...run.tools, finder] : run.tools, request);
    if ("problem" in tool) return { status: "failed", reason: tool.problem, fault: "arguments" };
    const step = { name: tool.name, callId: randomUUID() };
    run.show({ kind: "tool", ...step, args: run.runtime.redact(request.args) });
    const call = { ...run.caller, signal, tool, args: request.args, stands };
    // The finder touches nothing, so a policy or a hook on every tool must not stand in its way.
    const outcome = await (tool === finder ? toolbox.execute(call) : toolbox.call(call));
    const summary = clip(run.runtime.redact(describeOutcome(outcome)), LONGEST_SUMMARY);
    run.show({ kind: "tool_end", ...step, status: outcome.status, summary });
    return outcome;
  }
}
