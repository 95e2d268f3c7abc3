import { CAUSE, DATE, type GcEvent, heapAfter, NUMBER, SIZE, toBytes, toNumber, toTimeMs } from "./event.ts";

const PAUSE = new RegExp(`GC\\((\\d+)\\) (?:[YyO]: )?Pause (.*) (${NUMBER})ms\\s*$`);
const Z_CYCLE = new RegExp(`GC\\(\\d+\\) (Garbage|Major|Minor) Collection .*->(${SIZE})\\((\\d+)%\\)`);
const SHENANDOAH_CLEANUP = /GC\((\d+)\) Concurrent cleanup.*->/;
const Z_STALL = /Allocation Stall \(.*\) [\d.,]+ms/;
const YOUNG = /^(?:Young|Mixed|Initial Mark \()/;
const STATED_CAUSE = new RegExp(`^Full ${CAUSE}`);
const TIME = new RegExp(`\\[(${DATE})\\]`);
const UPTIME = new RegExp(`\\[(${NUMBER})(s|ms|ns) *\\]`);
const PER_SECOND: Record<string, number> = { s: 1, ms: 1e3, ns: 1e9 };

/** Reads the logs of JDK 9 and newer (`-Xlog:gc`), with any decorators. */
export class UnifiedReader {
  readonly #emit: (event: GcEvent) => void;
  #lastFull?: { id: number; pauseMs: number };
  #lastCleanupId?: string;

  constructor(emit: (event: GcEvent) => void) {
    this.#emit = emit;
  }

  add(line: string): void {
    const event = this.#pause(line) ?? this.#cycle(line);
    if (event) this.#emit({ ...stampsOf(line), ...event });
  }

  #pause(line: string): GcEvent | undefined {
    const [, id, what, duration] = PAUSE.exec(line) ?? [];
    if (!what || !duration) return undefined;
    const full = what.startsWith("Full");
    let pauseMs = toNumber(duration);
    // Some JDKs run a Full GC inside the young pause that failed, whose time then includes it.
    if (this.#lastFull?.id === Number(id) + 1) pauseMs = Math.max(0, pauseMs - this.#lastFull.pauseMs);
    this.#lastFull = full ? { id: Number(id), pauseMs } : undefined;
    const cause = full ? STATED_CAUSE.exec(what)?.[1] : undefined;
    const kind = {
      young: YOUNG.test(what),
      mixed: /^Mixed|\(Mixed\)/.test(what),
      stall: what.startsWith("Degenerated"),
    };
    return { pauseMs, full, cause, ...kind, ...heapAfter(what) };
  }

  #cycle(line: string): GcEvent | undefined {
    if (Z_STALL.test(line)) return { pauseMs: 0, stall: true };
    const [, kind, after, percent] = Z_CYCLE.exec(line) ?? [];
    if (kind) {
      const heapAfterBytes = toBytes(after) ?? 0;
      // The percentage is rounded, so a small one says little about the capacity.
      const capacityBytes = Number(percent) >= 20 ? Math.round((heapAfterBytes * 100) / Number(percent)) : undefined;
      return { pauseMs: 0, young: kind === "Minor", cycle: kind !== "Minor", heapAfterBytes, capacityBytes };
    }
    const id = SHENANDOAH_CLEANUP.exec(line)?.[1];
    if (!id) return undefined;
    // The first cleanup of a cycle comes before evacuation, the second after it.
    const cycle = id === this.#lastCleanupId;
    this.#lastCleanupId = id;
    return { pauseMs: 0, cycle, ...heapAfter(line) };
  }
}

function stampsOf(line: string): Pick<GcEvent, "timeMs" | "uptimeSeconds"> {
  const [, amount, unit = "s"] = UPTIME.exec(line) ?? [];
  const seconds = amount ? toNumber(amount) / (PER_SECOND[unit] ?? 1) : undefined;
  // `timemillis` looks like `uptimemillis`, but no JVM has run for thirty years.
  if (seconds && seconds > 1e9) return { timeMs: seconds * 1000 };
  return { timeMs: toTimeMs(TIME.exec(line)?.[1]), uptimeSeconds: seconds };
}
