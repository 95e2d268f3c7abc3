// Reads a stretch of time as people type it on a phone.
import { DAY_MS, later, parseDuration, withShortUnits } from "../../core/util/clock.ts";
import { dateOfDay, dayOfDate, localInstant, wallMs } from "../analysis/local-time.ts";
import { calendarDate, weekdayOf } from "../analysis/week.ts";
import { localTime } from "./config.ts";
import type { Period } from "./wording.ts";

const UNTIL = /^(until|till|to|for|到|至|[-–—~])$/;
const FROM = /^(from|从)$/;
const CLOCK = /^\d\d:\d\d$/;

const DAYS_AHEAD = [/^(today|今天)$/, /^(tomorrow|明天)$/, /^后天$/];
const WEEKDAY_WORDS = {
  mon: /^(mon(day)?|(周|星期)一)$/,
  tue: /^(tue(s|sday)?|(周|星期)二)$/,
  wed: /^(wed(nesday)?|(周|星期)三)$/,
  thu: /^(thu(rs|rsday)?|(周|星期)四)$/,
  fri: /^(fri(day)?|(周|星期)五)$/,
  sat: /^(sat(urday)?|(周|星期)六)$/,
  sun: /^(sun(day)?|(周|星期)[日天])$/,
};

const twoDigits = (digits: string) => digits.padStart(2, "0");

/** With dates, times of day and lengths each in one form. */
const wordsIn = (text: string): string[] =>
  withShortUnits(text.toLowerCase())
    .replace(
      /(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)[日号t]?/g,
      (_, year, ...parts) => ` ${year}-${twoDigits(parts[0])}-${twoDigits(parts[1])} `,
    )
    .replace(/(?<!\d)\d\d?:\d\d/g, (clock) => ` ${clock.padStart(5, "0")} `)
    .replace(/[从到至]/g, " $& ")
    .replace(/(?<=\d[smhdw]) (?=\d+[smhdw])/g, "")
    .split(/\s+/)
    .filter(Boolean);

/** The clocks of zones are not known for the year 0. */
const isDate = (word: string) => word.startsWith("2") && calendarDate.safeParse(word).success;

const isDay = (word = ""): boolean =>
  isDate(word) || [...DAYS_AHEAD, ...Object.values(WEEKDAY_WORDS)].some((day) => day.test(word));

/** The text names a day and nothing else. */
export function isOneDay(text: string): boolean {
  const words = wordsIn(text);
  return words.length === 1 && isDay(words[0]);
}

export function opensPeriod(text: string): boolean {
  const [word = ""] = wordsIn(text);
  return /^\d+($|[-.:smhdw])/.test(word) || UNTIL.test(word) || FROM.test(word) || isDay(word);
}

/** One end of a period, as a word or a day with its time. */
function endsIn(words: string[]): string[][] {
  const ends: string[][] = [];
  for (const [at, word] of words.entries()) {
    if (CLOCK.test(word) && isDay(words[at - 1])) ends.at(-1)?.push(word);
    else if (!UNTIL.test(word) && !FROM.test(word)) ends.push([word]);
  }
  return ends;
}

/** A weekday is the first such from `earliest` on. */
function dayOf(word: string, today: number, earliest: number): number | undefined {
  if (isDate(word)) return dayOfDate(word);
  const ahead = DAYS_AHEAD.findIndex((day) => day.test(word));
  if (ahead >= 0) return today + ahead;
  const week = Array.from({ length: 7 }, (_, days) => earliest + days);
  return week.find((day) => WEEKDAY_WORDS[weekdayOf(dateOfDay(day))].test(word));
}

/** `FROM UNTIL`, `FROM 3d`, `3d`, `until UNTIL`, or a day alone. A day begins at its first minute and ends with its last. */
export function periodIn(text: string, timezone: string, now: Date): Period | undefined {
  const dayAt = (time: Date) => Math.floor(wallMs(time.getTime(), timezone) / DAY_MS);
  function at(day: number | undefined, clock = "00:00"): Date | undefined {
    const local = day === undefined ? undefined : localTime.safeParse(`${dateOfDay(day)}T${clock}`).data;
    return local ? localInstant(local, timezone) : undefined;
  }
  const today = dayAt(now);
  const startOf = ([word = "", clock]: string[]) =>
    CLOCK.test(word) ? at(today, word) : at(dayOf(word, today, today), clock);
  function endOf([word = "", clock]: string[], from: Date): Date | undefined {
    const lengthMs = parseDuration(word);
    if (lengthMs) return later(from, lengthMs);
    if (CLOCK.test(word)) return [0, 1].map((days) => at(dayAt(from) + days, word)).find((end) => end && end > from);
    const day = dayOf(word, today, dayAt(from));
    return day === undefined ? undefined : at(clock ? day : day + 1, clock);
  }

  const words = wordsIn(text);
  const ends = endsIn(words);
  const [first, last] = [ends[0], ends.at(-1)];
  if (!first || !last || ends.length > 2 || (ends.length === 1 && FROM.test(words[0] ?? ""))) return undefined;
  // "Tomorrow 13:00" alone could be either end.
  if (ends.length === 1 && !UNTIL.test(words[0] ?? "") && CLOCK.test(first.at(-1) ?? "")) return undefined;
  const from = ends.length === 2 || isOneDay(text) ? startOf(first) : now;
  const until = from && endOf(last, from);
  return from && until && { from, until };
}
