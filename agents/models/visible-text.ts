import { cleanText } from "../../core/util/text.ts";
import type { ModelListener } from "./model.ts";

const TAGS = ["<think>", "</think>", "<thinking>", "</thinking>"];
const TAG = /<\/?think(?:ing)?>/;

/** Passes on a reply's text without the reasoning that some models put between think tags. */
export class VisibleText {
  /** What the reader has been given. */
  shown = "";
  #finishedThoughts = "";
  readonly #listener: ModelListener;
  #pending = "";
  /** The open tag and what has followed it. */
  #thought: string | undefined;
  #sawThought = false;

  constructor(listener: ModelListener) {
    this.#listener = listener;
  }

  /** What is inside think tags, closed or not: it is paid for like any other output. */
  get hidden(): string {
    return this.#finishedThoughts + (this.#thought ?? "");
  }

  add(delta: string): void {
    this.#pending += delta;
    for (let tag = TAG.exec(this.#pending); tag; tag = TAG.exec(this.#pending)) {
      this.#pass(tag.index);
      this.#pending = this.#pending.slice(tag[0].length);
      this.#meet(tag[0]);
    }
    // Hold back what the next chunk may complete: the start of a tag, or half a character.
    const tail = /<[/a-z]*$|\p{Surrogate}$/u.exec(this.#pending)?.[0] ?? "";
    const held = tail.startsWith("<") && !TAGS.some((tag) => tag.startsWith(tail)) ? 0 : tail.length;
    this.#pass(this.#pending.length - held);
  }

  /** In a complete reply, a tag that opens in mid-answer and never closes was only being talked about. */
  end(complete: boolean): void {
    this.#pass(this.#pending.length);
    if (complete && this.#thought && this.shown) this.#show(this.#thought);
  }

  #pass(length: number): void {
    const text = this.#pending.slice(0, length);
    this.#pending = this.#pending.slice(length);
    if (this.#thought === undefined) this.#show(text);
    else this.#thought += text;
  }

  #meet(tag: string): void {
    const closes = tag.startsWith("</");
    if (this.#thought !== undefined) {
      if (closes) this.#finishThought(this.#thought);
    } else if (this.shown.endsWith("`")) {
      this.#show(tag);
    } else if (!closes) {
      this.#thought = tag;
    } else if (!this.#sawThought) {
      // The chat template wrote the opening tag, so everything up to here was reasoning.
      if (this.shown) this.#listener.onRestart();
      this.#finishThought(this.shown);
      this.shown = "";
    }
  }

  #finishThought(thought: string): void {
    this.#finishedThoughts += thought;
    this.#thought = undefined;
    this.#sawThought = true;
  }

  #show(text: string): void {
    const delta = cleanText(this.shown ? text : text.trimStart());
    if (!delta) return;
    this.shown += delta;
    this.#listener.onText(delta);
  }
}
