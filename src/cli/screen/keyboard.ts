import { createInterface, emitKeypressEvents, type Interface, type Key } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { printable } from "../../terminal.ts";
import type { History } from "./history.ts";

/** Lines that follow each other this closely were pasted, and are one message. */
const PASTE_MS = 20;
const TYPING_MS = 700;

/** A terminal's input. Between prompts nothing is echoed, so typing cannot tear an answer that is being drawn. */
export class Keyboard {
  readonly #history: History | undefined;
  #prompting: Interface | undefined;
  /** Typed while an answer was coming. It starts the next message, and never answers a question. */
  #typedAhead = "";
  #news: (() => void)[] = [];
  #typedAtMs = Number.NEGATIVE_INFINITY;
  #isIdle = false;

  constructor(history?: History) {
    this.#history = history;
    emitKeypressEvents(process.stdin);
    process.stdin.on("keypress", this.#onKey);
    this.#listen();
  }

  /** Ends on Ctrl-D, or on Ctrl-C at an empty prompt. */
  async *messages(prompt: string): AsyncGenerator<string> {
    for (;;) {
      for (const print of this.#news.splice(0)) print();
      this.#isIdle = true;
      const draft = this.#typedAhead;
      this.#typedAhead = "";
      const message = await this.#read(prompt, { draft, history: this.#history?.lines });
      this.#isIdle = false;
      if (message === undefined) return;
      this.#history?.add(message);
      yield message;
    }
  }

  /** Only a yes is one. Ctrl-C interrupts the program instead of answering. */
  async confirm(question: string, moot: AbortSignal): Promise<boolean> {
    // Otherwise the end of a "why" that is being typed ahead could approve a change.
    while (performance.now() - this.#typedAtMs < TYPING_MS) await sleep(TYPING_MS);
    if (moot.aborted) return false;
    const answer = await this.#read(question, { moot });
    if (answer === undefined && !moot.aborted) process.emit("SIGINT");
    return /^\s*y(es)?\s*$/i.test(answer ?? "");
  }

  /** Prints without disturbing what is being typed. During an answer, it waits for the next prompt. */
  abovePrompt(print: () => void): void {
    const terminal = this.#prompting;
    if (!terminal || !this.#isIdle) return void this.#news.push(print);
    const { rows } = terminal.getCursorPos();
    process.stdout.write(`${rows > 0 ? `\x1b[${rows}A` : ""}\r\x1b[J`);
    print();
    // Readline starts by going back up as many rows as the cursor was down.
    process.stdout.write("\n".repeat(rows));
    terminal.prompt(true);
  }

  close(): void {
    process.stdin.off("keypress", this.#onKey).setRawMode(false).pause();
  }

  #listen(): void {
    process.stdin.setRawMode(true).resume();
  }

  readonly #onKey = (text: string | undefined, { ctrl, name }: Key): void => {
    if (this.#prompting) return;
    if (text !== "\r" && text !== "\n") this.#typedAtMs = performance.now();
    if (ctrl && name === "c") process.emit("SIGINT");
    else if (name === "backspace") this.#typedAhead = this.#typedAhead.replace(/.$/u, "");
    else this.#typedAhead += printable(text?.replace(/\s/g, " ") ?? "");
  };

  #read(prompt: string, { draft = "", history = [], moot }: PromptOptions): Promise<string | undefined> {
    const { stdin: input, stdout: output } = process;
    const terminal = createInterface({ input, output, prompt, history: [...history], historySize: history.length + 1 });
    this.#prompting = terminal;
    const lines: string[] = [];
    let message: string | undefined;
    let pasteEnd: NodeJS.Timeout | undefined;
    const abandon = () => terminal.close();
    moot?.addEventListener("abort", abandon);
    terminal.on("line", (line) => {
      lines.push(line);
      terminal.setPrompt("");
      clearTimeout(pasteEnd);
      pasteEnd = setTimeout(() => {
        // A paste with no line break at its end is still being edited.
        if (terminal.line) return;
        message = lines.join("\n");
        terminal.close();
      }, PASTE_MS);
    });
    terminal.on("SIGINT", () => {
      if (!moot && (terminal.line || lines.length > 0)) message = "";
      terminal.close();
    });
    terminal.prompt();
    terminal.write(draft.trimStart());
    return new Promise((resolve) =>
      terminal.once("close", () => {
        clearTimeout(pasteEnd);
        moot?.removeEventListener("abort", abandon);
        if (message !== lines.join("\n") || lines.length === 0) output.write("\n");
        this.#prompting = undefined;
        this.#listen();
        resolve(message ?? (lines.length > 0 ? lines.join("\n") : undefined));
      }),
    );
  }
}

interface PromptOptions {
  draft?: string;
  history?: string[];
  /** Takes the prompt away. */
  moot?: AbortSignal;
}
