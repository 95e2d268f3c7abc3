import { type GcEvent, heapAfter, legacyStampsOf, NUMBER, toNumber } from "./event.ts";

const PHASE = /\[(Pause [A-Z][^,\]]*|Concurrent [a-z][^,\]]*)/;
const END = new RegExp(`, (${NUMBER}) ms\\]`);

/** Reads Shenandoah's log on JDK 8, which is in neither the old collectors' format nor the unified one. */
export class Shenandoah8Reader {
  readonly #emit: (event: GcEvent) => void;
  /** With -XX:+PrintGCDetails, some builds print other lines between a phase's name and its time. */
  #begun?: { before: string; name: string };
  #cleanups = 0;
  #fullMs = 0;

  constructor(emit: (event: GcEvent) => void) {
    this.#emit = emit;
  }

  add(line: string): void {
    const phase = PHASE.exec(line);
    if (phase) this.#begun = { before: line.slice(0, phase.index), name: phase[1] ?? "" };
    const end = this.#begun && END.exec(line);
    if (!this.#begun || !end) return;
    const { before, name } = this.#begun;
    this.#begun = undefined;
    const event = this.#eventOf(name, toNumber(end[1] ?? ""));
    // The sizes of Metaspace follow the phase's time.
    if (event) this.#emit({ ...legacyStampsOf(before), ...event, ...heapAfter(line.slice(0, end.index)) });
  }

  #eventOf(name: string, ms: number): GcEvent | undefined {
    // The first cleanup of a cycle comes before evacuation, the second after it.
    if (name.startsWith("Concurrent cleanup")) return { pauseMs: 0, cycle: ++this.#cleanups === 2 };
    if (!name.startsWith("Pause")) return undefined;
    if (name.startsWith("Pause Init Mark")) this.#cleanups = 0;
    const [full, stall] = [name.startsWith("Pause Full"), name.startsWith("Pause Degenerated")];
    // A degenerated cycle that gives up runs a Full GC, and its own time then includes that.
    const pauseMs = stall && ms >= this.#fullMs ? ms - this.#fullMs : ms;
    this.#fullMs = full ? ms : 0;
    return { pauseMs, full, stall };
  }
}
