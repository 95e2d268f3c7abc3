import type { Progress } from "../../core/bus/signals.ts";
import type { Redactor } from "../../core/redact/redact.ts";

/** Passes on a model's text as it comes, redacted. An unfinished word is held back, since it could become a secret. */
export function liveText(redact: Redactor["redact"], show: (progress: Progress) => void) {
  let written = "";
  let shown = "";

  function restart(): void {
    shown = "";
    show({ kind: "restart" });
  }

  function showUpTo(length: number): void {
    const safe = redact(written.slice(0, length));
    if (!safe.startsWith(shown)) restart();
    if (safe !== shown) show({ kind: "text", delta: safe.slice(shown.length) });
    shown = safe;
  }

  return {
    onText(delta: string): void {
      written += delta;
      const lastBreak = delta.search(/[^!-~\p{Surrogate}][!-~\p{Surrogate}]*$/u);
      if (lastBreak < 0) return;
      const unfinished = delta.slice(lastBreak).replace(/^./su, "");
      showUpTo(written.length - unfinished.length);
    },
    /** A remark before a tool call is whole, its last word included. */
    endRemark: () => showUpTo(written.length),
    onRestart(): void {
      written = "";
      restart();
    },
  };
}
