// Puts what people type after /paging into the form of the config. What is not understood is left for its schema to refuse.
import { withShortUnits } from "../../core/util/clock.ts";
import { CHINESE_WAYS } from "./ladder.ts";
import { NO_HOURS } from "./rules.ts";

const OTHER_NAMES = new Map([
  ...Object.entries(CHINESE_WAYS).map(([way, word]) => [word, way] as const),
  ...Object.entries({ phone: "call", text: "sms", mail: "email" }),
]);

export const waysIn = (text: string): string[] =>
  withShortUnits(text.toLowerCase())
    .replace(/[,，、→]|\b(then|and)\b/g, " ")
    .trim()
    .split(/(?<!after|\s)\s+(?!after|\s)/)
    .map((rung) => rung.replace(/^\S+/, (name) => OTHER_NAMES.get(name) ?? name));

const TIME = /^(\d\d?)(?:[:.](\d\d))?(am|pm|点)?$/;

function clockIn(text: string): string {
  const [, hour, minute = "00", half] = TIME.exec(text) ?? [];
  if (!hour) return text;
  const hours = half?.endsWith("m") ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : hour;
  return `${String(hours).padStart(2, "0")}:${minute}`;
}

export function hoursIn(text: string): string {
  const compact = text.toLowerCase().replaceAll(" ", "");
  const ends = compact.split(/[-–—~到至]|to/);
  // "9-5" is no day of twenty hours, and "10-8" no night of twenty-two.
  const isUnclear = ends.every((end) => /^(\d|1[0-2])$/.test(end));
  if (isUnclear) return compact;
  return /^(off|关闭)$/.test(compact) ? NO_HOURS : ends.map(clockIn).join("-");
}
