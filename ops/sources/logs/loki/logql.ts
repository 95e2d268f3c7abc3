import { asAsciiEscapes, asDockerEscapes } from "../../../analysis/log-lines/text.ts";
import { type LeastLevel, type LogQuery, spellingsFrom } from "../store.ts";

const quote = JSON.stringify;

/** Finds at least the lines that match, whether they are bare or wrapped. Their levels are read afterwards. */
export function logQlFor(label: string, { service, text, level }: LogQuery): string {
  const stages = [service ? `{${label}=${quote(service)}}` : `{${label}=~".+"}`];
  if (text) {
    const spellings = new Set([text, asDockerEscapes(text), asAsciiEscapes(text)]);
    stages.push(`|~ ${quote(`(?i)${[...spellings].map(literally).join("|")}`)}`);
  }
  if (level) {
    // A level may be in the line or only in a label.
    const { names, letters, numbers } = spellingsFrom(level);
    const named = quote(`(?i)${[...names, ...letters, ...numbers].join("|")}`);
    const inLine = quote(`(?i)(?P<level_word>${[...signsOf(level), ...(text ? OF_TRACE : [])].join("|")})`);
    stages.push(`| regexp ${inLine} | level_word!="" or level=~${named} or detected_level=~${named}`);
  }
  return stages.join(" ");
}

const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The text may be in a frame, whose level is that of a line above. */
const OF_TRACE = ["(?:^|\\s|\\\\t)at [\\w$.]+[ (]", ' File \\\\?"', "\\.go:\\d+ \\+0x"];

function signsOf(least: LeastLevel): string[] {
  const { names, letters, numbers } = spellingsFrom(least);
  const letter = `[${letters.join("")}]`;
  const severity = least === "warn" ? "[0-4]" : "[0-3]";
  const field = (name: string, value: string) => `${name}\\\\?"?\\s*[:=]\\s*\\\\?"?${value}\\b`;
  return [
    // "failed" is in too many lines to be worth fetching.
    ...names
      .filter((name) => !names.some((part) => part !== name && name.includes(part)))
      .map((name) => (name === "fail" ? "fail\\b" : name)),
    "exception|traceback|terminate called",
    field('(?:level|lvl|severity|"s|priority)', `(?:${letter}|${numbers.join("|")}|${severity})`),
    `\\b${letter}(?:\\d{4,8} \\d|, \\[\\d|/[\\w.-]+ *[(:]|! )|\\[${letter}(?:\\] | \\d)|\\d:? +${letter} |\\d C \\| `,
    "(?:^|\\s)<\\d{1,3}>",
    ...(least === "warn" ? ["\\.\\d{3} # "] : []),
  ];
}
