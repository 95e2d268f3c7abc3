import { inlineCode, literal } from "../../core/chat/markdown.ts";
import { formatTime } from "../../core/util/clock.ts";
import type { Translate } from "../../core/util/language.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { formatMatchers, type Matcher } from "../labels/matchers.ts";
import type { Silence } from "./tables.ts";

/** The letter keeps a silence's number from being taken for an incident's. */
export const nameOf = ({ id }: Pick<Silence, "id">): string => `S${id}`;

export const showMatchers = (matchers: Matcher[]): string => clip(formatMatchers(matchers), 1000);

/** For the timeline. */
export function recordOf(silence: Silence): string {
  const { endedAt, endsAt, reason } = silence;
  const name = `${silence.matchers ? "maintenance window" : "silence"} ${nameOf(silence)}`;
  return endedAt ? `${name} ended early` : `${name} until ${endsAt.toISOString()}${reason && `: ${reason}`}`;
}

export function describeSilence(
  silence: Silence,
  timeZone: string,
  t: Translate,
  linesShown = silence.shown.length,
): string {
  const { incidentId, shown, createdBy, reason } = silence;
  const [from, until] = [silence.startsAt, silence.endsAt].map((time) => formatTime(time, timeZone));
  const what = incidentId
    ? t(`#${incidentId} is silenced until ${until}`, `#${incidentId} 静默至 ${until}`)
    : t(`Maintenance from ${from} to ${until}`, `维护窗口 ${from} 至 ${until}`);
  // A window's are whole, so that they can be copied into another.
  const lines = silence.matchers ? [formatMatchers(silence.matchers)] : shown.slice(0, linesShown);
  const more = silence.notShown + Math.max(0, shown.length - linesShown);
  return [
    [`**${nameOf(silence)}**`, what, literal(createdBy), literal(clip(oneLine(reason), 200))]
      .filter(Boolean)
      .join(" · "),
    ...lines.map((line) => `- ${inlineCode(line)}`),
    ...(more > 0 ? [t(`- and ${more} more alerts`, `- 另有 ${more} 条告警`)] : []),
  ].join("\n");
}
