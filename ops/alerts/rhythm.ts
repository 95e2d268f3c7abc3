import { HOUR_MS, SECOND_MS } from "../../core/util/clock.ts";

/** Closer than this are the copies of one notification, from a retry or a replica. */
const SHORTEST_GAP_MS = 20 * SECOND_MS;

/** When a sender last spoke of something, and how far apart its last two reminders were. */
export interface Rhythm {
  heardAt: Date;
  gapsMs: number[];
}

/** Only a reminder shows the rhythm. A notification that some change brought about just starts the wait afresh. */
export function hear(before: Rhythm | undefined, heardAt: Date, isReminder: boolean): Rhythm {
  if (!before) return { heardAt, gapsMs: [] };
  const gapMs = heardAt.getTime() - before.heardAt.getTime();
  const counts = isReminder && gapMs >= SHORTEST_GAP_MS;
  return { heardAt, gapsMs: counts ? [...before.gapsMs.slice(-1), gapMs] : before.gapsMs };
}

/** Two missed reminders and some slack. One short gap may be a sender's restart, so it takes two to shorten the wait. */
export function patienceMs({ gapsMs }: Rhythm, usualGapMs: number): number {
  const gapMs = Math.max(...gapsMs, gapsMs.length < 2 ? usualGapMs : 0);
  return 2 * gapMs + Math.min(HOUR_MS, gapMs / 2);
}
