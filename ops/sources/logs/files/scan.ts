import { basename, dirname } from "node:path";
import { HOUR_MS, MINUTE_MS } from "../../../../core/util/clock.ts";
import { counted } from "../../../analysis/amounts.ts";
import { eachLine } from "../../../analysis/lines.ts";
import { type Entry, EntryReader } from "../../../analysis/log-lines/entries.ts";
import { TIME_KEYS } from "../../../analysis/log-lines/line.ts";
import { showOffset } from "../../../analysis/zones.ts";
import { isoTime } from "../../toolkit/survey.ts";
import { KEY_WRITTEN_MS, showsKey } from "../mask.ts";
import type { LogEntry, LogQuery } from "../store.ts";
import type { LogFile } from "./find.ts";
import { withoutDate } from "./rotation.ts";
import { sliceOf } from "./slice.ts";

/** An entry as it was written. */
export type Scanned = LogEntry & { isNearKey: boolean };

export interface Search {
  source: { id: string; service?: string; time_zone?: string };
  query: LogQuery;
  mostBytes: number;
  /** Whether an entry passes the query's filters, whatever its time. */
  matches(entry: Scanned): boolean;
  found(entry: Scanned): void;
}

/** Zones differ by half an hour or more. */
const ZONES_APART_MS = 29 * MINUTE_MS;

interface Coverage {
  /** The time before which some lines were left unread, or else 0. */
  unreadBeforeMs: number;
  /** How many of the service's lines the period has, if none of the file's states a level. */
  withoutLevels: number;
  gaps: string[];
}

/** Finds the file's matches in the period. */
export async function scan(file: LogFile, search: Search): Promise<Coverage> {
  const { source, query, mostBytes } = search;
  const { lines, cut, calendar, lastStamp } = await sliceOf(file, query, mostBytes, source.time_zone);
  const seen = new Sighting(search, serviceOf(file), cut);
  const ordered = new RepeatedHour((entry) => seen.add(entry));
  const reader = new EntryReader(calendar, (entry) => ordered.add(entry));
  try {
    await eachLine(lines, (text) => reader.add({ text }));
  } finally {
    reader.finish();
    ordered.release(file.modifiedMs);
  }
  if (seen.isBlank && !cut) return { unreadBeforeMs: 0, withoutLevels: 0, gaps: [] };
  if (seen.firstMs === undefined)
    throw new Error(
      `its lines have no time in a known format, such as RFC 3339, or in JSON under a key such as ${TIME_KEYS.slice(0, 6).join(", ")}`,
    );

  const setZone = `Set sources.${source.id}.time_zone to the writer's time zone, such as "Asia/Shanghai"`;
  const { doubt = lastStamp?.doubt, undated, damaged } = seen;
  const driftMs = (lastStamp?.timeMs ?? file.modifiedMs) - file.modifiedMs;
  const writtenInPeriod = file.modifiedMs > query.fromMs + MINUTE_MS && file.modifiedMs <= query.toMs;
  const fixTime = lastStamp?.statesZone ? "Check the time and the time zone that its last lines state" : setZone;
  const gaps = [
    doubt &&
      `has times in ${doubt.name}, which is ambiguous: ${doubt.offsets.map(showOffset).join(" or ")}. The first was taken. ${setZone}`,
    !doubt && driftMs > ZONES_APART_MS && `has lines dated after it was written. ${fixTime}`,
    driftMs < -ZONES_APART_MS &&
      writtenInPeriod &&
      !seen.inPeriod &&
      `was written in this period, but no line is dated so. ${fixTime}`,
    undated > 0 &&
      `has ${counted(undated, "matching line")} with no time that may be from this period. Search from ${isoTime(seen.undatedAfterMs)}`,
    damaged > 0 &&
      /\P{ASCII}/u.test(query.text ?? "") &&
      `has ${counted(damaged, "line")} with bytes that could not be decoded. Have it written in UTF-8`,
  ];
  return {
    unreadBeforeMs: cut && seen.firstMs > query.fromMs ? Math.min(seen.firstMs, query.toMs) : 0,
    withoutLevels: seen.statesLevels ? 0 : seen.ofService,
    gaps: gaps.flatMap((gap) => (gap ? `${file.path} ${gap}.` : [])),
  };
}

/** kubelet names a container's files 0.log, 1.log and so on, in a folder with the container's name. */
function serviceOf({ original }: LogFile): string {
  const name = withoutDate(basename(original)).replace(/(?<=.)\..*/, "");
  return /^\d+$/.test(name) ? basename(dirname(original)) : name;
}

/** Places a file's entries in time, and notes what stood in the way. */
class Sighting {
  firstMs?: number;
  isBlank = true;
  inPeriod = false;
  statesLevels = false;
  ofService = 0;
  doubt: Entry["doubt"];
  /** Matches with no time, such as a crash, that come after the last dated line before the period. */
  undated = 0;
  undatedAfterMs = 0;
  damaged = 0;
  #latestMs?: number;
  #keyMs = Number.NEGATIVE_INFINITY;
  readonly #leading: Entry[] = [];
  readonly #search: Search;
  readonly #service: string;
  readonly #cut: boolean;

  constructor(search: Search, service: string, cut: boolean) {
    this.#search = search;
    this.#service = service;
    this.#cut = cut;
  }

  /** An entry with no time has that of the one above, or at the file's start of the one below. */
  add(entry: Entry): void {
    this.isBlank &&= !entry.text.trim();
    this.statesLevels ||= entry.level !== undefined;
    this.#latestMs = entry.timeMs ?? this.#latestMs;
    if (this.#latestMs === undefined) return void (this.#cut || this.#leading.push(entry));
    this.firstMs ??= this.#latestMs;
    if (this.#leading.length > 0) for (const early of this.#leading.splice(0)) this.#place(early, this.#latestMs);
    this.#place(entry, this.#latestMs);
  }

  #place({ timeMs: ownMs, doubt, level, message, text, service }: Entry, timeMs: number): void {
    const { source, query, matches, found } = this.#search;
    this.doubt ??= doubt;
    if (showsKey(text)) this.#keyMs = timeMs;
    const isNearKey = Math.abs(timeMs - this.#keyMs) <= KEY_WRITTEN_MS;
    const entry = { timeMs, level, message, text, service: source.service ?? service ?? this.#service, isNearKey };
    if (timeMs < query.fromMs) {
      this.undated = ownMs === undefined ? this.undated + Number(matches(entry)) : 0;
      this.undatedAfterMs = timeMs;
    } else if (timeMs < query.toMs) {
      this.inPeriod = true;
      if (!query.service || query.service === entry.service) this.ofService++;
      if (text.includes("\uFFFD")) this.damaged++;
      if (matches(entry)) found(entry);
    }
  }
}

/**
 * When the clocks are put back, an hour's times come twice. A log is in order, so each of them is the later one unless
 * that would put it after the line below, or after the file was written.
 */
class RepeatedHour {
  readonly #held: Entry[] = [];
  readonly #emit: (entry: Entry) => void;

  constructor(emit: (entry: Entry) => void) {
    this.#emit = emit;
  }

  add(entry: Entry): void {
    if (entry.isRepeated || (this.#held.length > 0 && entry.timeMs === undefined)) return void this.#held.push(entry);
    if (this.#held.length > 0) this.release(entry.timeMs ?? 0);
    this.#emit(entry);
  }

  /** `nextMs` is the time of what follows. */
  release(nextMs: number): void {
    let latestMs = nextMs;
    for (const entry of this.#held.toReversed()) {
      if (entry.timeMs === undefined) continue;
      if (entry.timeMs + HOUR_MS <= latestMs + MINUTE_MS) entry.timeMs += HOUR_MS;
      latestMs = entry.timeMs;
    }
    for (const entry of this.#held.splice(0)) this.#emit(entry);
  }
}
