import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { DAY_MS, HOUR_MS } from "../../core/util/clock.ts";
import { dateOfDay, dayOfDate } from "./local-time.ts";

type Library = typeof import("./holidays.bundle.ts").default;

// The libraries are large and few installs use them, and checking a config cannot wait for an import.
const require = createRequire(import.meta.url);

/** Until the build makes the bundle, the package stands in. Its CommonJS form fails on the Chinese calendar. */
const worldwide = (): Library =>
  require(
    fileURLToPath(import.meta.resolve(import.meta.url.endsWith(".js") ? "./holidays.bundle.js" : "date-holidays")),
  ).default;

const china = (): Record<"holidays" | "workdays", Record<string, string>> =>
  require("chinese-days/dist/chinese-days.json");

/** China's State Council moves holidays and weekends anew for each year, and says how in the autumn before. */
export const knowsYear = (place: string, year: number): boolean =>
  place !== "CN" || `${year}-10-01` in china().holidays;

/** A country, or a part of one, by its ISO 3166 code: "DE", "DE-BY". */
export function isKnownPlace(place: string): boolean {
  const [, country, state] = /^([A-Z]{2})(?:-(\w+))?$/.exec(place) ?? [];
  if (!country) return false;
  const library = new (worldwide())();
  return Object.hasOwn((state ? library.getStates(country) : library.getCountries()) ?? {}, state ?? country);
}

function publicHolidays(place: string, year: number): string[] {
  const library = new (worldwide())(place.replace("-", "."), { types: ["public"] });
  // One of several days may begin in the year before. An afternoon off leaves the day a working day.
  return [...library.getHolidays(year - 1), ...library.getHolidays(year)].flatMap(({ date, start, end }) => {
    const length = Math.floor((end.getTime() - start.getTime() + 2 * HOUR_MS) / DAY_MS);
    return Array.from({ length }, (_, at) => dateOfDay(dayOfDate(date.slice(0, 10)) + at));
  });
}

function lookUp(place: string, year: number): [string, boolean][] {
  if (place !== "CN" || !knowsYear(place, year)) return publicHolidays(place, year).map((date) => [date, false]);
  const { holidays, workdays } = china();
  return Object.keys({ ...holidays, ...workdays }).map((date) => [date, date in workdays]);
}

const years = new Map<string, Map<string, boolean>>();

/** For each date of the year that does not follow its weekday, whether people work: not on a holiday, but on a make-up day. */
export function specialDays(place: string, year: number): ReadonlyMap<string, boolean> {
  const key = `${place} ${year}`;
  const days = years.get(key) ?? new Map(lookUp(place, year).filter(([date]) => date.startsWith(`${year}-`)));
  years.set(key, days);
  return days;
}
