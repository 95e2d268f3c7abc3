/** One pause, or the end of a concurrent cycle, which stops nothing but shows what is still in use. */
export interface GcEvent {
  /** Epoch milliseconds, where the log has dates. */
  timeMs?: number;
  uptimeSeconds?: number;
  pauseMs: number;
  /** A young pause that fails and goes on to collect everything is both young and full. */
  young?: boolean;
  full?: boolean;
  /** One of G1's young pauses that also collects a part of the old generation. */
  mixed?: boolean;
  /** A concurrent cycle over the whole heap. */
  cycle?: boolean;
  /** A thread had to wait for memory, or a concurrent cycle was finished in a pause. */
  stall?: boolean;
  cause?: string;
  heapAfterBytes?: number;
  capacityBytes?: number;
}

// The JVM prints decimals in the locale of its host.
export const NUMBER = "\\d{1,15}(?:[.,]\\d+)?";
export const SIZE = `${NUMBER}[BKMGT]`;
export const DATE = "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d[.,]\\d{3}(?:[+-]\\d\\d:?\\d\\d|Z)";

export const toNumber = (text: string): number => Number.parseFloat(text.replace(",", "."));

export const toBytes = (size?: string): number | undefined =>
  size === undefined ? undefined : Math.round(toNumber(size) * 1024 ** "BKMGT".indexOf(size.slice(-1)));

export const toTimeMs = (date?: string): number | undefined => Date.parse(date?.replace(",", ".") ?? "") || undefined;

const LEGACY_STAMPS = new RegExp(`(?:(${DATE}): )?(?:(\\d+[.,]\\d{3}): )?(?:#\\d+: )?$`);

/** The date and the uptime with which the text before an event ends, on JDK 8 and older. */
export function legacyStampsOf(before: string): Pick<GcEvent, "timeMs" | "uptimeSeconds"> {
  const [, date, uptime] = LEGACY_STAMPS.exec(before.slice(-60)) ?? [];
  return { timeMs: toTimeMs(date), uptimeSeconds: uptime ? toNumber(uptime) : undefined };
}

const HEAP_CHANGE = new RegExp(`-> ?(${SIZE}) ?\\((${SIZE})\\)`, "g");

/** The last "before->after(capacity)" of a text: the generations come first and the whole heap after them. */
export function heapAfter(text: string): Pick<GcEvent, "heapAfterBytes" | "capacityBytes"> {
  const last = [...text.matchAll(HEAP_CHANGE)].at(-1);
  return { heapAfterBytes: toBytes(last?.[1]), capacityBytes: toBytes(last?.[2]) };
}

/** The first bracketed phrase, which may hold one pair of brackets itself, as "(System.gc())" does. */
export const CAUSE = "\\(((?:[^()]|\\(\\))+)\\)";
