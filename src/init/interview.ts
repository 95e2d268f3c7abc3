import { createInterface, type Interface } from "node:readline";
import { z } from "zod";
import { didYouMean } from "../../core/config/suggest.ts";
import { UsageError } from "../../core/util/errors.ts";
import { inLanguage } from "../../core/util/language.ts";
import { printable } from "../terminal.ts";

/** Asks a person, or reads one answer a line from a pipe, whose end takes the default of every question left. */
export class Interview {
  t = inLanguage("en");
  readonly #terminal: Interface;
  readonly #answers: AsyncIterator<string>;
  readonly #output: NodeJS.WritableStream;
  readonly #isPerson: boolean;
  #hasEnded = false;

  constructor(input: NodeJS.ReadableStream & { isTTY?: boolean }, output: NodeJS.WritableStream) {
    this.#isPerson = input.isTTY === true;
    this.#output = output;
    this.#terminal = createInterface({ input, output: this.#isPerson ? output : undefined, crlfDelay: Infinity });
    // `question` would drop the lines that arrive before it is asked.
    this.#answers = this.#terminal[Symbol.asyncIterator]();
    this.#terminal.once("close", () => {
      this.#hasEnded = true;
    });
  }

  close(): void {
    this.#terminal.close();
  }

  /** An empty answer means `fallback`. */
  async ask<Answer>(question: string, schema: z.ZodType<Answer>, fallback?: string): Promise<Answer> {
    for (;;) {
      const typed = (await this.#read(`${question}${fallback ? ` [${fallback}]` : ""}: `)) || fallback;
      const answer = schema.safeParse(typed);
      if (answer.success) return answer.data;
      const problem = printable(
        typed ? `"${typed}" ${answer.error.issues[0]?.message}` : this.t("This needs an answer.", "此项必填。"),
      );
      if (!this.#isPerson) throw new UsageError(`${question}: ${problem}\n${this.#nothingWritten}`);
      this.#output.write(`${problem}\n`);
    }
  }

  /** By name, in any case, or by number. The first is the default. */
  choose<Choice extends string>(question: string, choices: readonly Choice[]): Promise<Choice> {
    this.#output.write(`\n${choices.map((choice, at) => `  ${`${at + 1}`.padStart(2)}  ${choice}\n`).join("")}`);
    const schema = z.string().transform((typed, context) => {
      const word = typed.normalize("NFKC").toLowerCase();
      const chosen = choices.find((choice, at) => word === choice || word === `${at + 1}`);
      if (chosen) return chosen;
      const remedy = didYouMean(word, [...choices]) || ` Give one of: ${choices.join(", ")}.`;
      context.addIssue(this.t(`is not a choice.${remedy}`, `不在选项中。请输入序号或名称：${choices.join("、")}。`));
      return z.NEVER;
    });
    return this.ask(question, schema, choices[0]);
  }

  get #nothingWritten(): string {
    return this.t("Nothing was written.", "未写入任何文件。");
  }

  async #read(prompt: string): Promise<string> {
    // Node 24 throws at a prompt after Ctrl-D, though lines typed before it may still be waiting.
    if (this.#isPerson && !this.#hasEnded) {
      this.#terminal.setPrompt(prompt);
      this.#terminal.prompt();
    }
    const { done, value } = await this.#answers.next();
    if (done && this.#isPerson) throw new Error(`\n${this.#nothingWritten}`);
    const answer: string = done ? "" : value.trim();
    if (!this.#isPerson) this.#output.write(`${prompt}${printable(answer)}\n`);
    return answer;
  }
}
