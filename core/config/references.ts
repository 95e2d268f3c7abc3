import type { Disabled, Problem } from "./load.ts";
import { didYouMean } from "./suggest.ts";

/** Gathers names in one section that point at nothing in another. A disabled table still counts as there. */
export class References {
  readonly problems: Problem[] = [];
  readonly #disabled: Disabled[];
  readonly #agents: string[];

  constructor(disabled: Disabled[], agents: string[]) {
    this.#disabled = disabled;
    this.#agents = agents;
  }

  report(path: Problem["path"], message: string | false | undefined): void {
    if (message) this.problems.push({ path, message });
  }

  /** `named` is what the key at `path` holds: a name of a `[section.*]` table, a list of them, or nothing. */
  table(path: Problem["path"], named: string | string[] | undefined, section: string, known: string[]): void {
    this.each(path, named, (name) => {
      if (known.includes(name) || this.#disabled.some((entry) => entry.section === section && entry.id === name))
        return;
      return `there is no [${section}.${name}] table.${didYouMean(name, known) || " Add it, or name another."}`;
    });
  }

  /** An agent may be built in, and so have no table. */
  agent(path: Problem["path"], named: string | string[] | undefined): void {
    this.table(path, named, "agents", this.#agents);
  }

  each(
    path: Problem["path"],
    named: string | string[] | undefined,
    problemWith: (name: string) => string | undefined,
  ): void {
    if (typeof named === "string") this.report(path, problemWith(named));
    else for (const [at, name] of named?.entries() ?? []) this.report([...path, at], problemWith(name));
  }
}
