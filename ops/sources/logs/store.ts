import type { Bounds } from "../../../core/tools/signs.ts";
import { LEVEL_NAMES, type Level } from "../../analysis/log-lines/level.ts";
import { withoutEscapes } from "../../analysis/log-lines/text.ts";
import type { ReadContext } from "../../clients/settings.ts";
import type { Answer, Period } from "../toolkit/survey.ts";

export interface LogEntry extends Bounds {
  timeMs: number;
  service: string;
  level?: Level;
  /** As it was written, with its stack trace. */
  text: string;
  /** The one line that says what happened. */
  message: string;
  /** The id of its trace or request, where the store keeps that beside the line. */
  request?: string;
}

export type LeastLevel = "error" | "warn";

/** The period includes its start and not its end. */
export interface LogQuery extends Period {
  service?: string;
  /** Literal, in any case. */
  text?: string;
  level?: LeastLevel;
  limit: number;
  /** Spares the store the counting of the matches beyond `limit`. */
  uncounted?: boolean;
}

export interface LogPage extends Answer {
  /** The newest matches, newest first. */
  entries: LogEntry[];
  /** All matches in the period. Absent when the store could not count them. */
  total?: number;
  /** Without `total`, how many were counted. Default: the entries. */
  atLeast?: number;
  /** The lines that a search by level passed over because their log states no levels. */
  withoutLevels?: number;
  /** Set when the result was cut: matches before this time are missing. */
  cutAtMs?: number;
}

export interface LogStore {
  id: string;
  /** Set where the store holds the lines of one service only. */
  service?: string;
  /** Gives masked entries, and `text` finds nothing that is masked. Throws when it could not look. */
  read(query: LogQuery, context: ReadContext): Promise<LogPage>;
}

const LEVELS_FROM: Record<LeastLevel, Level[]> = { error: ["error", "fatal"], warn: ["warn", "error", "fatal"] };
const NUMBERS: Partial<Record<Level, number>> = { warn: 40, error: 50, fatal: 60 };

/** What loggers call this level and those above it, for a server to search by. */
export function spellingsFrom(least: LeastLevel): { names: string[]; letters: string[]; numbers: number[] } {
  const levels = LEVELS_FROM[least];
  return {
    names: levels.flatMap((level) => LEVEL_NAMES[level]),
    letters: levels.map((level) => level.charAt(0)),
    numbers: levels.flatMap((level) => NUMBERS[level] ?? []),
  };
}

export const reaches = ({ level }: { level?: Level }, least?: LeastLevel): boolean =>
  !least || (level !== undefined && LEVELS_FROM[least].includes(level));

export function holdsText(line: string, text: string): boolean {
  const holds = (words: string) => words.toLowerCase().includes(text.toLowerCase());
  return holds(line) || (line.includes("\\") && holds(withoutEscapes(line)));
}

export const newestFirst = (a: LogEntry, b: LogEntry): number => b.timeMs - a.timeMs;

export const storesOf = <Store extends { service?: string }>(stores: Store[], service?: string): Store[] =>
  stores.filter((store) => !service || !store.service || store.service === service);
