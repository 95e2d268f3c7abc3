import { percentile } from "../speed/load.ts";

export const INTERFACES = ["Chat", "Admin API", "OpenAI API", "MCP", "ACP", "Command line"] as const;
export type Interface = (typeof INTERFACES)[number];

export type Time = <Result>(name: string, call: () => Promise<Result>) => Promise<Result>;

/** Keeps how long each call took, by its interface and name. */
export class Stopwatch {
  readonly #samples = new Map<string, { via: Interface; name: string; ms: number[] }>();

  of(via: Interface): Time {
    return async (name, call) => {
      const start = performance.now();
      const result = await call();
      const samples = this.#samples.get(via + name) ?? { via, name, ms: [] };
      samples.ms.push(performance.now() - start);
      this.#samples.set(via + name, samples);
      return result;
    };
  }

  medians() {
    return [...this.#samples.values()].map(({ via, name, ms }) => ({ via, name, ms: percentile(ms, 0.5) }));
  }
}

export function expect(text: string, pattern: RegExp): void {
  if (!pattern.test(text)) throw new Error(`Expected ${pattern}, but got: ${text.slice(0, 500)}`);
}
