import { CAUSE, type GcEvent, heapAfter, legacyStampsOf, NUMBER, toNumber } from "./event.ts";

const START = /\[(?:Full GC|GC(?! ref-proc| [A-Z])|(?:ParNew|DefNew)(?= \d+K))/g;
/** Concurrent threads print into the middle of a pause's line. */
const CONCURRENT = /\[(?:GC |A?S?CMS-)concurrent[^\]]*\]/g;
const WORTH_KEEPING = /secs\]|->|\[CMS|\[Tenured|concurrent mode/;
const DURATION = new RegExp(`, (${NUMBER}) secs\\]`, "g");
const CLASS_SPACE = /\[(?:CMS Perm |PSPermGen|Perm |Metaspace): (\d+)K->\d+K\((\d+)K\)\]/;
const OLD_COLLECTED = /\[(?:CMS(?!-| Perm)|Tenured)|concurrent mode (?:failure|interrupted)/;
const MARKING = /^\[GC (?:remark|cleanup|\(CMS )|CMS-initial-mark|CMS-remark|YG occupancy/;
const STATED_CAUSE = new RegExp(`^\\[(?:Full )?GC ?${CAUSE}`);
const LONGEST_RECORD = 20_000;

/** Reads the logs of JDK 8 and older, where one pause may run over many lines. */
export class LegacyReader {
  readonly #emit: (event: GcEvent) => void;
  #stamps = "";
  #record = "";

  constructor(emit: (event: GcEvent) => void) {
    this.#emit = emit;
  }

  add(rawLine: string): void {
    const line = rawLine.replace(CONCURRENT, "");
    let from = 0;
    let started = false;
    for (const { index } of line.matchAll(START)) {
      if (this.#record || started) this.#record += line.slice(from, index);
      from = index;
      started = true;
      // A remark may run a young collection inside its own pause.
      if (/YG occupancy/.test(this.#record) && !/ParNew|DefNew|Rescan|CMS-remark/.test(this.#record)) continue;
      this.finish();
      this.#stamps = line.slice(0, index);
    }
    const continues = this.#record && this.#record.length < LONGEST_RECORD && WORTH_KEEPING.test(line);
    if (started || continues) this.#record += `${line.slice(from)}\n`;
  }

  finish(): void {
    const record = this.#record;
    this.#record = "";
    // The phases of a pause state their times too, and the whole is the longest. With none, the log was cut off here.
    const seconds = [...record.matchAll(DURATION)].map((match) => toNumber(match[1] ?? ""));
    if (seconds.length === 0) return;
    const { timeMs, uptimeSeconds } = legacyStampsOf(this.#stamps);
    const heap = heapAfter(record.replace(CLASS_SPACE, ""));
    const startedFull = record.startsWith("[Full");
    const full = startedFull || OLD_COLLECTED.test(record);
    const collectsYoung = /ParNew|DefNew|^\[GC pause/.test(record);
    this.#emit({
      timeMs,
      uptimeSeconds,
      pauseMs: Math.max(...seconds) * 1000,
      young: !startedFull && (collectsYoung || (!MARKING.test(record) && heap.heapAfterBytes !== undefined)),
      mixed: record.includes("(mixed)"),
      full,
      cause: full ? causeOf(record) : undefined,
      ...heap,
    });
  }
}

function causeOf(record: string): string | undefined {
  const stated = STATED_CAUSE.exec(record)?.[1];
  if (stated?.startsWith("System")) return "System.gc()";
  if (stated && stated !== "Allocation Failure") return stated;
  const [, used, capacity] = CLASS_SPACE.exec(record) ?? [];
  if (!stated && record.startsWith("[Full") && Number(used) > 0.995 * Number(capacity)) return "PermGen full";
  return /promotion failed|concurrent mode (?:failure|interrupted)/.exec(record)?.[0] ?? stated;
}
