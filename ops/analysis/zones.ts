import { MINUTE_MS } from "../../core/util/clock.ts";
import { instantOf } from "./local-time.ts";

/** Minutes east of UTC, or a name such as Europe/Berlin. */
export type Zone = number | string;

/** As the tz database, Postgres and Java print them. Georgia's GET is left out for the sake of HTTP. */
const NAMES_BY_HOURS: [number, string][] = [
  [-11, "SST"],
  [-10, "HST"],
  [-9, "AKST HDT"],
  [-8, "PST AKDT"],
  [-7, "MST PDT"],
  [-6, "MDT"],
  [-5, "EST CDT COT ECT"],
  [-4, "EDT CLT VET"],
  [-3.5, "NST"],
  [-3, "ADT ART BRT CLST UYT"],
  [-2.5, "NDT"],
  [-2, "BRST"],
  [0, "Z UT UTC GMT WET"],
  [1, "BST CET MET MEZ WAT WEST"],
  [2, "CAT CEST EET MEST MESZ SAST"],
  [3, "EAT EEST IDT MSK TRT"],
  [3.5, "IRST"],
  [4, "GST"],
  [5, "PKT UZT"],
  [5.75, "NPT"],
  [6, "BDT"],
  [6.5, "MMT"],
  [7, "ICT WIB"],
  [8, "AWST HKT MYT PHT SGT WITA"],
  [9, "JST KST WIT"],
  [9.5, "ACST"],
  [10, "AEST ChST"],
  [10.5, "ACDT"],
  [11, "AEDT"],
  [12, "NZST"],
  [13, "NZDT"],
];

const ABBREVIATIONS = new Map<string, number[]>([
  ...NAMES_BY_HOURS.flatMap(([hours, names]) =>
    names.split(" ").map((name): [string, number[]] => [name, [hours * 60]]),
  ),
  // China or Chicago; India, Israel or Ireland; Halifax or Riyadh.
  ["CST", [480, -360]],
  ["IST", [330, 120, 60]],
  ["AST", [-240, 180]],
]);

/** As Java's `zzzz` writes them out. */
const LONG_NAMES: Record<string, string> = {
  "Coordinated Universal Time": "UTC",
  "Greenwich Mean Time": "GMT",
  "British Summer Time": "BST",
  "Central European Time": "CET",
  "Central European Standard Time": "CET",
  "Central European Summer Time": "CEST",
  "China Standard Time": "+08",
  中国标准时间: "+08",
  "India Standard Time": "+05:30",
  "Japan Standard Time": "JST",
  "Eastern Standard Time": "EST",
  "Eastern Daylight Time": "EDT",
  "Central Standard Time": "-06",
  "Central Daylight Time": "CDT",
  "Mountain Standard Time": "MST",
  "Mountain Daylight Time": "MDT",
  "Pacific Standard Time": "PST",
  "Pacific Daylight Time": "PDT",
};

const AREAS = "Africa|America|Antarctica|Asia|Atlantic|Australia|Canada|Etc|Europe|Indian|Pacific|US";
const OFFSET = "[+-](?:(?:0\\d|1[0-4]|\\d(?=:)):?(?:00|30|45)|0\\d|1[0-4])(?![\\w.:]?\\d|\\w)";
const OFFSET_FROM_UTC = "(?:UTC|GMT) ?[+-](?:1[0-4]|0?\\d)(?::?(?:00|30|45))?(?!\\d)";

/** Patterns for what `zonesNamed` reads. */
export const ZONE_NAME = `(?:${OFFSET_FROM_UTC}|(?:${AREAS})(?:/[\\w+-]+){1,2}|(?:${[...ABBREVIATIONS.keys(), ...Object.keys(LONG_NAMES)].join("|")})(?![\\w/=]))`;
export const ZONE = `(?:${ZONE_NAME}|${OFFSET})`;

/** The zones that go by this spelling: several where it is ambiguous, and none where it is no zone. */
export function zonesNamed(spelling: string): Zone[] {
  const known = ABBREVIATIONS.get(spelling);
  if (known) return known;
  if (Object.hasOwn(LONG_NAMES, spelling)) return zonesNamed(LONG_NAMES[spelling] ?? "");
  const [, sign, hours, minutes = 0] = /^(?:UTC|GMT)? ?([+-])(1[0-4]|0?\d):?([0-5]\d)?$/.exec(spelling) ?? [];
  if (sign) return [(sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes))];
  return spelling.includes("/") && !Number.isNaN(inZone(0, spelling)) ? [spelling] : [];
}

const QUARTER_MS = 15 * MINUTE_MS;
/** Asking Intl takes longer than reading a line, and no zone changes within a quarter of an hour. */
const offsetsMs = new Map<string, Map<number, number>>();
let offsetsKept = 0;

/** When clocks in the zone, or else this machine's, show what they would in UTC at `wallMs`. NaN for no such zone. */
export function inZone(wallMs: number, zone?: Zone): number {
  if (typeof zone === "number") return wallMs - zone * MINUTE_MS;
  if (zone === undefined) return new Date(1970, 0, 1, 0, 0, 0, wallMs).getTime();
  const quarter = Math.floor(wallMs / QUARTER_MS);
  const knownMs = offsetsMs.get(zone)?.get(quarter);
  if (knownMs !== undefined) return wallMs - knownMs;
  if (++offsetsKept % 10_000 === 0) offsetsMs.clear();
  const offsetMs = offsetAt(quarter * QUARTER_MS, zone);
  offsetsMs.set(zone, (offsetsMs.get(zone) ?? new Map()).set(quarter, offsetMs));
  return wallMs - offsetMs;
}

function offsetAt(wallMs: number, name: string): number {
  try {
    return wallMs - instantOf(wallMs, name).getTime();
  } catch {
    return Number.NaN;
  }
}

export function showOffset(minutes: number): string {
  const [hours, rest] = [Math.trunc(Math.abs(minutes) / 60), Math.abs(minutes) % 60];
  return `UTC${minutes < 0 ? "-" : "+"}${hours}${rest ? `:${rest}` : ""}`;
}
