import { DAY_MS } from "../../core/util/clock.ts";
import { sinceMidnightMs, spanOfHours } from "../analysis/week.ts";
import { type WorkingDays, withHolidaysListed } from "../analysis/working-days.ts";
import { type Rota, shiftLengthMs, type WrittenLayer } from "./config.ts";
import type { Layer } from "./layers.ts";

/** Lowest first. */
export const writtenLayers = ({ people, start, layers }: Rota): WrittenLayer[] =>
  people && start ? [{ people, start }, ...layers] : layers;

/** The rota's dates and weekend are those of its own country, so a layer that names another takes none of them. */
export function workingDaysOf(rota: Rota, layer: WrittenLayer): WorkingDays {
  const shared: WorkingDays = !layer.holidays || layer.holidays === rota.holidays ? rota : {};
  return {
    holidays: layer.holidays ?? rota.holidays,
    weekend: layer.weekend ?? shared.weekend,
    days_off: [...(shared.days_off ?? []), ...(layer.days_off ?? [])],
    working_days: [...(shared.working_days ?? []), ...(layer.working_days ?? [])],
  };
}

function layerOf(rota: Rota, layer: WrittenLayer, years: number[]): Omit<Layer, "isLowest"> {
  const { people, start, days, only, handover } = layer;
  const dayBeginsMs = sinceMidnightMs(handover ?? "00:00");
  const wholeDays = days || only ? { fromMs: dayBeginsMs, untilMs: dayBeginsMs + DAY_MS } : undefined;
  const hours = layer.hours ? spanOfHours(layer.hours) : wholeDays;
  const shiftMs = shiftLengthMs(layer.shift ?? rota.shift);
  // Taken literally, "12h" for twelve hours a day would put every other turn outside the hours.
  const isOneADay = hours && shiftMs >= hours.untilMs - hours.fromMs && shiftMs < DAY_MS;
  return {
    ...{ people, hours, days },
    backups: layer.backup ?? rota.backup ?? [],
    timezone: layer.timezone ?? rota.timezone,
    startMs: Date.parse(start) + (hours && !handover ? hours.fromMs : sinceMidnightMs(handover ?? rota.handover)),
    shiftMs: isOneADay ? DAY_MS : shiftMs,
    only: only && { working: only === "working_days", calendar: withHolidaysListed(workingDaysOf(rota, layer), years) },
  };
}

/** The rota's layers as they would be stored at `now`, with the holidays from the year before to two years on. */
export function layersOf(rota: Rota, now: Date): Layer[] {
  const years = [-1, 0, 1, 2].map((ahead) => now.getUTCFullYear() + ahead);
  const layers = writtenLayers(rota).map((layer, at) => ({ ...layerOf(rota, layer, years), isLowest: at === 0 }));
  // Through JSON, so that they compare equal to their stored form.
  return JSON.parse(JSON.stringify(layers));
}

/** Everybody whom the table names. */
export const peopleOf = (rota: Rota): string[] => [
  ...new Set([
    ...writtenLayers(rota).flatMap(({ people, backup = [] }) => [...people, ...backup]),
    ...(rota.backup ?? []),
    ...Object.values(rota.feed_names),
    ...rota.overrides.map(({ person }) => person),
  ]),
];
