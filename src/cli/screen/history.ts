import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createRedactor } from "../../../core/redact/redact.ts";

const MOST_LINES = 1000;

/** What was typed before, for the arrow keys. A file that cannot be used costs only that. */
export class History {
  /** Newest first, as readline wants it. */
  readonly lines: string[] = [];
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
    try {
      const stored = readFileSync(file, "utf8").split(/\r?\n/).filter(Boolean);
      const kept = stored.slice(-MOST_LINES);
      this.lines = kept.toReversed();
      if (stored.length > 2 * MOST_LINES) writeFileSync(file, `${kept.join("\n")}\n`);
    } catch {
      // There is none yet.
    }
  }

  /** A pasted passage is not kept, since a prompt is one line. */
  add(line: string): void {
    if (!line.trim() || line.includes("\n") || line === this.lines[0]) return;
    this.lines.unshift(line);
    try {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      appendFileSync(this.#file, `${createRedactor([]).redact(line)}\n`, { mode: 0o600 });
    } catch {
      // A container's home is often read-only.
    }
  }
}
