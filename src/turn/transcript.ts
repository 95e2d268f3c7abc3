import type { RunEvent } from "../../gateway/api/follow.ts";

const WITHDRAWN = "_(Disregard the above. Starting over.)_";

/** Turns a run's drafts, which may be withdrawn, into one text that only grows. */
export class Transcript {
  text = "";
  showsDrafts: boolean;
  readonly #onText: ((delta: string) => void) | undefined;
  /** The model's current reply so far. Undefined when we may have missed its start. */
  #draft: string | undefined = "";
  #shown = "";
  /** The draft led to a call, so it was a remark on the way and still stands. */
  #isRemark = false;

  constructor(onText: ((delta: string) => void) | undefined, showsDrafts: boolean) {
    this.#onText = onText;
    this.showsDrafts = showsDrafts;
  }

  hear(event: RunEvent): void {
    if (event.kind === "tool") this.#isRemark = true;
    if (event.kind === "restart") {
      this.#endDraft();
      this.#draft = "";
    }
    if (event.kind !== "text" || this.#draft === undefined) return;
    this.#draft += event.delta;
    if (this.showsDrafts) this.#show(this.#draft.trim());
  }

  /** A paragraph of the service's own. */
  add(text: string): void {
    this.#write(this.text ? `\n\n${text}` : text);
  }

  /** Another run is about to be followed, which may have begun already. Its drafts wait for `showsDrafts`. */
  pause(): void {
    this.#draft = undefined;
    this.showsDrafts = false;
  }

  /** What was shown stands. The next run's drafts are shown from the first whose start is heard. */
  startAfresh(): void {
    this.#draft = undefined;
    this.#shown = "";
  }

  /** Adds whatever the final answer has that its draft did not. */
  conclude(answer: string): void {
    if (!answer.trim().startsWith(this.#shown)) this.#endDraft();
    this.#show(answer.trim());
  }

  #show(whole: string): void {
    if (this.#shown) this.#write(whole.slice(this.#shown.length));
    else if (whole) this.add(whole);
    this.#shown = whole;
  }

  #endDraft(): void {
    if (this.#shown && !this.#isRemark) this.add(WITHDRAWN);
    this.#shown = "";
    this.#isRemark = false;
  }

  #write(delta: string): void {
    this.text += delta;
    if (delta) this.#onText?.(delta);
  }
}
