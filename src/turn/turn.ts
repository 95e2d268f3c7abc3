import type { Verdict } from "../../agents/guard/decisions.ts";
import { withSignal } from "../../core/util/abort.ts";
import type { RunEvent } from "../../gateway/api/follow.ts";
import type { ApprovalView } from "../../gateway/api/record.ts";
import type { Reply } from "../../gateway/api/reply.ts";
import { type Call, decidedBy, endOf, OpenCalls, stillOpen } from "./calls.ts";
import { Transcript } from "./transcript.ts";

const STATE_AFTER = { approve: "approved", deny: "denied" } as const;
const INCIDENT_HEADING = /^\*\*#\d+\*\*\n\n/;

export type Hear = (event: RunEvent) => void;
export type Ending = Reply & { isCutOff?: boolean };

export interface Said {
  text: string;
  attachments?: { name: string; base64: string }[];
}

/** One conversation's way to the inbox, from inside the server or over HTTP. */
export interface Conversation {
  /** It is an incident's, where other people's work must not be stopped. */
  isShared: boolean;
  /** `onStart` gets the run's id as soon as it has one. */
  say(said: Said, hear?: Hear, onStart?: (runId: string) => void): Promise<Ending>;
  /** Whether the speaker's role can approve and deny. */
  mayDecide(): Promise<boolean>;
  /** Undefined when there is no such request. */
  stateOf(approvalId: string): Promise<ApprovalView["state"] | undefined>;
  /** Follows what comes of a request for approval. */
  follow(approvalId: string, hear: Hear, signal: AbortSignal): Promise<Ending>;
  stop(runId: string): Promise<unknown>;
}

/** An editor or a terminal. */
export interface Viewer {
  /** Markdown that only grows. */
  text(delta: string): void;
  call(call: Call): void;
  /**
   * Undefined leaves the decision to others, and the turn waits for it. `moot` aborts once no answer is needed.
   * Absent where nobody is there to ask: the turn then ends with its requests open.
   */
  decide?(approval: ApprovalView, call: Call, moot: AbortSignal): Promise<Verdict | undefined>;
}

/** A message, the approvals that it leads to, and whatever the agent says after each. */
export class Turn {
  /** The requests that are still open. */
  readonly approvals = new Map<string, ApprovalView>();
  readonly #conversation: Conversation;
  readonly #viewer: Viewer;
  readonly #cancelled: AbortSignal;
  readonly #calls: OpenCalls;
  readonly #transcript: Transcript;
  readonly #holding = new Map<string, { call: Call; moot: AbortController }>();
  /** It was cancelled while following a request, whose approved call may be under way. */
  #wasBrokenOff = false;

  constructor(conversation: Conversation, viewer: Viewer, cancelled: AbortSignal) {
    this.#conversation = conversation;
    this.#viewer = viewer;
    this.#cancelled = cancelled;
    this.#calls = new OpenCalls((call) => viewer.call(call));
    this.#transcript = new Transcript((delta) => viewer.text(delta), true);
  }

  /** Returns the last reply. */
  async take(said: Said): Promise<Ending> {
    let last: Ending | undefined;
    try {
      const decided = await this.#requestDecidedBy(said);
      last = await this.#ask(said);
      // One that stays open needs a second approver, for whom only an attended turn waits.
      if (decided && (this.#viewer.decide || !(await this.#isOpen(decided)))) {
        last = (await this.#settle(decided, false)) ?? last;
      }
      for (const id of this.#viewer.decide ? this.approvals.keys() : []) {
        if (!this.#cancelled.aborted) last = (await this.#settle(id, true)) ?? last;
      }
      const isLeftUndone = this.#wasBrokenOff || this.approvals.size > 0;
      if (this.#cancelled.aborted && isLeftUndone) await this.#withdraw();
      for (const approval of this.approvals.values()) this.#transcript.add(stillOpen(approval));
      return last;
    } finally {
      this.#calls.close(last?.ending === "answered" && !this.#cancelled.aborted, this.approvals.size > 0);
    }
  }

  /** The open request that a typed `/approve` or `/deny` is about to count for. */
  async #requestDecidedBy({ text }: Said): Promise<string | undefined> {
    const id = decidedBy(text);
    return id && (await this.#conversation.mayDecide()) && (await this.#isOpen(id)) ? id : undefined;
  }

  async #isOpen(id: string): Promise<boolean> {
    return (await this.#conversation.stateOf(id)) === "pending";
  }

  async #ask(said: Said): Promise<Ending> {
    let runId: string | undefined;
    // A stop fails only when the server is out of reach, which the run's own stream reports.
    const stop = () => runId && this.#conversation.stop(runId).catch(() => {});
    const onStart = (id: string) => {
      runId = id;
      if (this.#cancelled.aborted) stop();
    };
    const hear: Hear = (event) => {
      this.#hear(event);
      if (event.kind === "approval" && event.approval.holdsRun) this.#putAtOnce(event.approval);
    };
    this.#cancelled.addEventListener("abort", stop);
    try {
      return this.#conclude(await this.#conversation.say(said, hear, onStart));
    } finally {
      for (const { moot } of this.#holding.values()) moot.abort();
      this.#cancelled.removeEventListener("abort", stop);
    }
  }

  /** For a request that holds up the reply, and so cannot be put after it. */
  #putAtOnce(approval: ApprovalView): void {
    const held = this.#holding.get(approval.id);
    if (approval.state === "pending") {
      const [call, moot] = [this.#calls.awaiting(approval), new AbortController()];
      this.#holding.set(approval.id, { call, moot });
      // It fails only when the server is out of reach, which the run's own stream reports.
      this.#put(approval, call, moot.signal).catch(() => {});
    } else if (held) {
      held.moot.abort();
      this.#calls.tell({ ...held.call, status: approval.state === "approved" ? "running" : "refused" });
    }
  }

  /** The request is followed before it is put to anyone, so that none of what comes of it is missed. */
  async #settle(id: string, mayAsk: boolean): Promise<Ending | undefined> {
    const [moot, broken] = [new AbortController(), new AbortController()];
    let call: Call | undefined;
    let hasOutcome = false;
    const hear: Hear = (event) => {
      this.#hear(event);
      if (event.kind === "outcome" && call) {
        hasOutcome = true;
        this.#calls.tell({ ...call, ...endOf(event.outcome) });
      }
      if (event.kind !== "approval" || event.approval.id !== id) return;
      const { approval } = event;
      call ??= this.#calls.awaiting(approval);
      if (approval.state !== "pending") {
        moot.abort();
        this.#transcript.showsDrafts = true;
        this.#calls.tell({ ...call, status: approval.state === "approved" ? "running" : "refused" });
      } else if (mayAsk) this.#put(approval, call, moot.signal).catch((error) => broken.abort(error));
    };
    // The decision is read from the database, so the agent's words about it may get here first.
    this.#transcript.showsDrafts = false;
    try {
      const reply = await withSignal([this.#cancelled, broken.signal], (signal) =>
        this.#conversation.follow(id, hear, signal),
      );
      const isOldNews = reply.kind === "notice" && (hasOutcome || !mayAsk);
      return isOldNews ? reply : this.#conclude(reply);
    } catch (error) {
      if (!this.#cancelled.aborted) throw error;
      moot.abort();
      await this.#conversation.stop(id);
      this.#wasBrokenOff = true;
      return undefined;
    } finally {
      moot.abort();
    }
  }

  async #put(approval: ApprovalView, call: Call, moot: AbortSignal): Promise<void> {
    const isAsked = (await this.#conversation.mayDecide()) && !moot.aborted;
    const verdict = isAsked ? await this.#viewer.decide?.(approval, call, moot) : undefined;
    if (moot.aborted || this.#cancelled.aborted) return;
    if (!verdict) return this.#transcript.add(stillOpen(approval));
    const { text } = await this.#conversation.say({ text: `/${verdict} ${approval.id}` });
    // Only a verdict that came too late, or was not enough, needs explaining.
    if ((await this.#conversation.stateOf(approval.id)) !== STATE_AFTER[verdict]) this.#transcript.add(text);
  }

  async #withdraw(): Promise<void> {
    if (this.#conversation.isShared) return;
    this.#transcript.add((await this.#conversation.say({ text: "/stop" })).text);
    // A message that opened with `#12` made its requests in that incident, where they stay open.
    for (const id of this.approvals.keys()) if (!(await this.#isOpen(id))) this.approvals.delete(id);
  }

  #hear(event: RunEvent): void {
    this.#transcript.hear(event);
    this.#calls.hear(event);
    if (event.kind !== "approval") return;
    if (event.approval.state === "pending") this.approvals.set(event.approval.id, event.approval);
    else this.approvals.delete(event.approval.id);
  }

  #conclude(reply: Ending): Ending {
    const text = reply.text.replace(INCIDENT_HEADING, "");
    if (reply.ending === "answered" || reply.ending === "limit") this.#transcript.conclude(text);
    else this.#transcript.add(text);
    this.#transcript.startAfresh();
    return reply;
  }
}
