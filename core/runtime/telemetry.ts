import type { MirrorEvent } from "../mirror/events.ts";
import type { ToolOutcome } from "../tools/tool.ts";
import type { Log } from "../util/log.ts";

export interface Recorded {
  sessionId?: string;
  traceId?: string;
  at: Date;
  event: MirrorEvent;
}

interface Reports {
  /** The mirror events of one transaction, once it has committed. */
  committed: Recorded[];
  /** Every model call, also those that the mirror leaves out, such as compaction's. */
  spent: { model: string; inputTokens: number; outputTokens: number; costUsd: number | null | undefined };
  /** Every tool that ran in this process, whoever called it. */
  toolRan: { tool: string; status: ToolOutcome["status"]; durationMs: number };
}

type Listeners = { [Name in keyof Reports]: ((report: Reports[Name]) => void)[] };

/** Tells metrics and traces what this process has done, so that features know of neither. */
export class Telemetry {
  readonly #listeners: Listeners = { committed: [], spent: [], toolRan: [] };
  readonly #log: Log;

  constructor(log: Log) {
    this.#log = log;
  }

  on<Name extends keyof Reports>(name: Name, listener: (report: Reports[Name]) => void): void {
    this.#listeners[name].push(listener);
  }

  /** Never throws: the work is done, whether or not it can be counted. */
  report<Name extends keyof Reports>(name: Name, report: Reports[Name]): void {
    for (const listener of this.#listeners[name]) {
      try {
        listener(report);
      } catch (err) {
        this.#log.warn({ err }, "Could not update a metric or a trace");
      }
    }
  }
}
