import { readable } from "../../../core/redact/cut.ts";
import { withoutTerminalCodes } from "../../../core/redact/normalise.ts";
import { hasKeyEdge, hasLongWord, keyWordsIn } from "../../../core/redact/private-keys.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import { maskSpans } from "../../../core/redact/spans.ts";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import type { LogEntry } from "./store.ts";

/** A logger that stamps each line makes a key many entries. They are written within this time of its first or last. */
export const KEY_WRITTEN_MS = MINUTE_MS;

/** It is the first, the last or a full line of a private key. */
export const showsKey = (line: string): boolean =>
  hasKeyEdge(line) || (hasLongWord(line) && keyWordsIn(withoutTerminalCodes(line)).sure.length > 0);

/** Only its neighbours tell whether it is part of a key. */
export const mayBeOfKey = ({ message }: LogEntry): boolean => keyWordsIn(message).possible.length > 0;

/** In a log even one line that looks like a key's is masked, since a filter or a period may have hidden the rest. */
export function maskKeyLines(text: string, isNearKey = false): string {
  if (!isNearKey && !hasLongWord(text)) return text;
  const { sure, possible } = keyWordsIn(text);
  return maskSpans(text, isNearKey ? sure.concat(possible) : sure);
}

/** An entry's text as it may be searched and shown. */
export const maskLine = (written: string, redact: Redactor["redact"], isNearKey: boolean): string =>
  maskKeyLines(readable(written, redact), isNearKey);

export function maskEntry(entry: LogEntry, redact: Redactor["redact"], isNearKey: boolean): LogEntry {
  const text = maskLine(entry.text, redact, isNearKey);
  const isPlain = text === entry.text && text.endsWith(entry.message);
  return { ...entry, text, message: isPlain ? entry.message : maskLine(entry.message, redact, isNearKey) };
}
