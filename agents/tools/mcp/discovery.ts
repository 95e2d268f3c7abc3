import { setTimeout as delay } from "node:timers/promises";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { Tool } from "../../../core/tools/tool.ts";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { Agent } from "../../roster/roster.ts";
import { mayMatchToolOf } from "./foreign-tool.ts";

const RETRY_MS = MINUTE_MS;

interface Source {
  /** Its config table, as the log names it. */
  table: string;
  remedy: string;
  waitMs: number;
  load(): Promise<Tool[]>;
}

/** A remembered tool list. Questions wait briefly for it, and not at all for a source that failed last time. */
export class Discovery {
  readonly #runtime: Runtime;
  readonly #source: Source;
  #tools: Tool[] = [];
  #isStale = true;
  #failedAtMs?: number;
  #isLoading = false;
  #wait?: Promise<void>;

  constructor(runtime: Runtime, source: Source) {
    this.#runtime = runtime;
    this.#source = source;
  }

  get known(): Tool[] {
    return this.#tools;
  }

  markStale(): void {
    this.#isStale = true;
  }

  async tools(): Promise<Tool[]> {
    const failedAtMs = this.#failedAtMs;
    const isDue = failedAtMs === undefined || this.#runtime.clock.now().getTime() - failedAtMs >= RETRY_MS;
    if (this.#isStale && isDue && !this.#isLoading) {
      const loaded = this.#load();
      if (failedAtMs === undefined) this.#wait = this.#waitBriefly(loaded);
    }
    await this.#wait;
    return this.#tools;
  }

  async #waitBriefly(loaded: Promise<void>): Promise<void> {
    const { table, waitMs, remedy } = this.#source;
    if (await Promise.race([loaded, delay(waitMs, "late", { ref: false })])) {
      this.#runtime.log.warn(`${table} is slow to list its tools; questions go on meanwhile. ${remedy}`);
    }
  }

  async #load(): Promise<void> {
    const { table, remedy, load } = this.#source;
    this.#isLoading = true;
    this.#isStale = false;
    try {
      this.#tools = await load();
      this.#failedAtMs = undefined;
    } catch (error) {
      this.#isStale = true;
      this.#failedAtMs = this.#runtime.clock.now().getTime();
      this.#runtime.log.error(`${table} is unavailable, and is tried again later: ${describeError(error)}\n${remedy}`);
    } finally {
      this.#isLoading = false;
    }
  }
}

/** Whether any tool of this source could pass the agent's `tools`, so that no other source is woken. */
export function mayUse({ settings }: Agent, sourceId: string): boolean {
  return settings.tools.some((glob) => mayMatchToolOf(sourceId, glob));
}
