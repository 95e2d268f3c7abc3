import { intervalSchema } from "../../../ops/intervals/config.ts";
import type { Output } from "../output.ts";
import type { AlertmanagerFile } from "./file.ts";

/** Go knows these as zones. To us they are abbreviations, which often mean something else. */
const ZONES = new Map([
  ["", "UTC"],
  ["CET", "Europe/Brussels"],
  ["MET", "Europe/Brussels"],
  ["EET", "Europe/Athens"],
  ["WET", "Europe/Lisbon"],
  ["EST", "America/Panama"],
  ["MST", "America/Phoenix"],
  ["HST", "Pacific/Honolulu"],
  ["Local", Intl.DateTimeFormat().resolvedOptions().timeZone],
]);

function tableOf({ time_intervals }: AlertmanagerFile["time_intervals"][number]) {
  const periods = time_intervals
    .map((period) => ({
      hours: period?.times?.map(({ start_time, end_time }) => `${start_time}-${end_time}`),
      days: period?.weekdays,
      days_of_month: period?.days_of_month,
      months: period?.months,
      years: period?.years,
      timezone: ZONES.get(period?.location ?? "") ?? period?.location,
    }))
    // An empty list holds at no time.
    .filter((period) => !Object.values(period).some((values) => values?.length === 0));
  const timezone = periods[0]?.timezone ?? "UTC";
  const inZone = periods.map((period) => ({
    ...period,
    timezone: period.timezone === timezone ? undefined : period.timezone,
  }));
  const { timezone: _same, ...only } = inZone[0] ?? {};
  return inZone.length === 1 && Object.values(only).some(Boolean)
    ? { timezone, ...only }
    : { timezone, periods: inZone };
}

/** Returns our id for each name. One that could not be carried has none. */
export function carryIntervals(file: AlertmanagerFile, output: Output): Map<string, string | undefined> {
  const ids = new Map<string, string | undefined>();
  for (const interval of [...file.time_intervals, ...file.mute_time_intervals]) {
    const [table, named] = [tableOf(interval), `The time interval "${interval.name}"`];
    const [issue] = intervalSchema.safeParse(table).error?.issues ?? [];
    const id = issue ? undefined : output.reserve("time_intervals", `am-${interval.name}`);
    ids.set(interval.name, id);
    if (id) output.write("time_intervals", id, table);
    else output.notes.add(`${named} is left out, and mutes nothing: ${issue?.path.join(".")} ${issue?.message}.`);
    if (interval.time_intervals.some((period) => period?.location === "Local"))
      output.notes.add(`${named} is in "Local" time, which was taken to be this host's: ${ZONES.get("Local")}.`);
  }
  return ids;
}
