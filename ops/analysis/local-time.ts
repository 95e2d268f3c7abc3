import { DAY_MS } from "../../core/util/clock.ts";

const formats = new Map<string, Intl.DateTimeFormat>();

/** What a clock on the wall in the zone reads, as if that reading were UTC. */
export function wallMs(instantMs: number, timeZone: string): number {
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" });
  formats.set(timeZone, format);
  return Date.parse(`${format.format(instantMs).replace(" ", "T")}Z`);
}

/** A reading that occurs twice means the first. One that is skipped moves on by the gap: 02:30 becomes 03:30. */
export function instantOf(readingMs: number, timeZone: string): Date {
  const byOffsetAt = (nearMs: number) => readingMs - (wallMs(nearMs, timeZone) - nearMs);
  const [before, after] = [byOffsetAt(readingMs - DAY_MS), byOffsetAt(readingMs + DAY_MS)];
  return new Date([before, after].find((ms) => wallMs(ms, timeZone) === readingMs) ?? before);
}

/** `local` has the form 2026-03-01T09:00. */
export const localInstant = (local: string, timeZone: string): Date => instantOf(Date.parse(`${local}Z`), timeZone);

/** Days are counted from 1970-01-01, and a date has the form 2026-03-01. */
export const dayOfDate = (date: string): number => Date.parse(date) / DAY_MS;

export const dateOfDay = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 10);
