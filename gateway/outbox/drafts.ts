import type { Signal } from "../../core/bus/signals.ts";
import type { Origin } from "../../core/chat/address.ts";
import type { PlatformCapabilities } from "../../core/chat/capabilities.ts";
import { inlineCode } from "../../core/chat/markdown.ts";
import { type Clock, HOUR_MS, SECOND_MS } from "../../core/util/clock.ts";
import type { Translate } from "../../core/util/language.ts";

/** An answer that is ready sooner goes out whole, with no draft. */
const FIRST_AFTER_MS = SECOND_MS;
const FINISHED_REMEMBERED = 1000;

/** An answer while it is being written. It lives only in memory; the final message takes its slot. */
export interface Draft {
  runId: string;
  sessionId: string;
  origin: Origin;
  text: string;
  tools: string[];
  changed: boolean;
  dueAt: number;
}

export function describeDraft({ text, tools }: Draft, t: Translate): string {
  const names = tools.map(inlineCode).join(", ");
  const doing = names ? t(`⏳ Checking ${names}…`, `⏳ 正在检查 ${names}…`) : t("⏳ Thinking…", "⏳ 思考中…");
  if (!text.trim()) return doing;
  return names ? `${text}\n\n${doing}` : `${text.trimEnd()} …`;
}

/** The drafts of one channel, and when each may next be shown. */
export class Drafts {
  readonly #clock: Clock;
  readonly #everyMs: number;
  readonly #drafts = new Map<string, Draft>();
  readonly #finished = new Set<string>();

  constructor(clock: Clock, { chatRate }: PlatformCapabilities) {
    this.#clock = clock;
    // Half of the chat's rate is left for everything else.
    this.#everyMs = Math.max(SECOND_MS, chatRate ? (2 * chatRate.perMs) / chatRate.count : 0);
  }

  /** Returns true when the draft had nothing new to show before this. */
  note({ runId, sessionId, origin, progress }: Signal & { type: "progress" }): boolean {
    if (this.#finished.has(runId)) return false;
    const dueAt = this.#clock.now().getTime() + FIRST_AFTER_MS;
    const draft = this.#drafts.get(runId) ?? { runId, sessionId, origin, text: "", tools: [], changed: false, dueAt };
    this.#drafts.set(runId, draft);
    if (progress.kind === "restart") Object.assign(draft, { text: "", tools: [] });
    else if (progress.kind === "text") draft.text += progress.delta;
    else if (!draft.tools.includes(progress.name)) draft.tools.push(progress.name);
    const wasShown = !draft.changed;
    draft.changed = true;
    return wasShown;
  }

  next(chat: string): Draft | undefined {
    const waiting = [...this.#drafts.values()].filter(({ origin, changed }) => changed && origin.chat === chat);
    return waiting.sort((a, b) => a.dueAt - b.dueAt)[0];
  }

  markShown(draft: Draft): void {
    Object.assign(draft, { changed: false, dueAt: this.#clock.now().getTime() + this.#everyMs });
  }

  /** Remembered for a while, so that progress which arrives late cannot overwrite the answer. */
  finish(runId: string): void {
    this.#drafts.delete(runId);
    this.#finished.add(runId);
    for (const oldest of this.#finished) {
      if (this.#finished.size <= FINISHED_REMEMBERED) break;
      this.#finished.delete(oldest);
    }
  }

  forgetAbandoned(): void {
    const now = this.#clock.now().getTime();
    for (const { runId, dueAt } of this.#drafts.values()) if (now - dueAt > HOUR_MS) this.#drafts.delete(runId);
  }
}
