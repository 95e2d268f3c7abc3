import { clip, oneLine } from "../../../core/util/text.ts";
import { legible, printable } from "../../terminal.ts";
import { type Call, titleOf } from "../../turn/calls.ts";

const LONGEST_REASON = 200;

export const MARKS: Record<Call["status"], string> = {
  running: "·",
  waiting: "?",
  ok: "✓",
  empty: "✓",
  failed: "✗",
  refused: "✗",
  unknown: "!",
};

export interface Screen {
  /** More Markdown. */
  text(delta: string): void;
  call(call: Call): void;
  /** Shows that work is going on, until `end`. */
  wait(): void;
  /** Leaves what is shown as it is, with the cursor on a line of its own. */
  end(): void;
}

/** What is worth reading under a call: all that an approved one gave, and why any other went wrong. */
export function detailsOf({ status, result, approvalId }: Call): string[] {
  if (!result || status === "waiting") return [];
  if (approvalId) return legible(result).split("\n").filter(Boolean);
  return status === "ok" || status === "empty" ? [] : [clip(oneLine(legible(result)), LONGEST_REASON)];
}

/** Markdown as it was written, and a line for each call. It never moves the cursor. */
export function plainScreen(write: (text: string) => void): Screen {
  let isMidLine = false;
  const started = new Set<string>();
  function end(): void {
    if (isMidLine) write("\n");
    isMidLine = false;
  }
  return {
    text(delta) {
      const text = printable(isMidLine ? delta : delta.replace(/^\n\n/, "\n"));
      write(text);
      if (text) isMidLine = true;
    },
    call(call) {
      const details = detailsOf(call).map((line) => `  ${line}\n`);
      if (started.has(call.id) && details.length === 0) return;
      started.add(call.id);
      end();
      write(`${MARKS[call.status]} ${printable(titleOf(call))}\n${details.join("")}`);
    },
    wait() {},
    end,
  };
}
