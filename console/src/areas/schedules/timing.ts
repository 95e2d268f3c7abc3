import type { Schedule } from "./queries.ts";

export type Timing = Pick<Schedule, "cron" | "every" | "at" | "timezone" | "skipDates">;

/** What the form's fields hold. Each kind reads only its own, so trying another kind loses nothing. */
export interface TimingDraft {
  kind: string;
  time: string;
  weekday: string;
  cron: string;
  every: string;
  at: string;
  timezone: string;
  skipDates: string;
}

export const linesOf = (text: string): string[] => text.split("\n").flatMap((line) => line.trim() || []);

export function draftOf({ cron = "", every = "", at = "", timezone, skipDates }: Timing): TimingDraft {
  const [, minute = "0", hour = "9", days] = /^(0|[1-5]?\d) (1?\d|2[0-3]) \* \* (\*|1-5|[0-6])$/.exec(cron) ?? [];
  const byDays = days && ({ "*": "daily", "1-5": "weekdays" }[days] ?? "weekly");
  return {
    kind: byDays ?? (cron ? "cron" : every ? "every" : "once"),
    time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`,
    weekday: byDays === "weekly" && days ? days : "1",
    ...{ cron, every: every || "30m", at, timezone, skipDates: skipDates.join("\n") },
  };
}

/** Undefined while the field that sets the time is empty. */
export function timingOf({ kind, time, weekday, cron, every, at, ...draft }: TimingDraft): Timing | undefined {
  const rest = { timezone: draft.timezone.trim(), skipDates: linesOf(draft.skipDates) };
  if (kind === "cron") return cron.trim() ? { cron: cron.trim(), ...rest } : undefined;
  if (kind === "every") return every.trim() ? { every: every.trim(), at: at || undefined, ...rest } : undefined;
  if (kind === "once") return at ? { at, ...rest } : undefined;
  const [hour, minute] = time.split(":").map(Number);
  const days = { daily: "*", weekdays: "1-5" }[kind] ?? weekday;
  return time ? { cron: `${minute} ${hour} * * ${days}`, ...rest } : undefined;
}
