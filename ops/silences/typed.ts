import { halfWidth, plainWords } from "../../core/chat/keyboard.ts";
import { parseDuration } from "../../core/util/clock.ts";
import type { Worded } from "../../core/util/language.ts";
import { paragraphs } from "../../core/util/text.ts";
import { parseMatchersAndReason } from "../labels/matcher-syntax.ts";
import { formatMatcher } from "../labels/matchers.ts";
import { type WindowRequest, windowRequest } from "./requests.ts";

// What follows /silence and /maintenance. The reason stays as it was typed.

/** Shown back as the reason, it would read as if the silence lasted that long. */
const HOLDS_DURATION = /\b\d+ ?[mhd]\b|\b(minutes?|hours?|days?)\b|[\d一两二三四五六七八九十半] ?个?(小时|分钟|天)/i;
const WINDOW_EXAMPLES = [
  '- `/maintenance 2h service="db" upgrade`',
  '- `/maintenance 2026-03-01T22:00:00+08:00 2h service="db"`',
];

type Refused = { refusal: Worded<string> };

function firstWord(text: string): [word: string, rest: string] {
  const [all = "", word = ""] = /^([^\s,，、；。！]*)[\s,，、；。！]*/.exec(text) ?? [];
  return [plainWords(word), text.slice(all.length)];
}

/** `[DURATION] [reason]` */
export function parseSilence(args: string): { durationMs?: number; reason: string } | Refused {
  const [word, rest] = firstWord(args.replace(/^for\s+(?=[\d０-９])/i, ""));
  const durationMs = parseDuration(word);
  const reason = durationMs ? rest : args;
  if (!durationMs && (/^[-\d]/.test(word) || HOLDS_DURATION.test(halfWidth(args))))
    return {
      refusal: (t) =>
        t(
          "Give the duration as 30m, 2h or 1d, before any reason. Nothing was silenced.",
          "时长请写成 30m、2h 或 1d，放在原因之前。未做静默。",
        ),
    };
  // Its writer means to silence only some of the alerts.
  if (/^[{`]?[\w.]+(?:!?=|!~)/.test(halfWidth(reason)))
    return {
      refusal: (t) =>
        t(
          "/silence covers all that fires in an incident, and takes no matchers. Use /maintenance for those. Nothing was silenced.",
          "/silence 会静默故障中的全部告警，不接受匹配条件。按条件静默请用 /maintenance。未做静默。",
        ),
    };
  return { durationMs, reason };
}

const withUsage = (cause?: Worded<string>): Refused => ({
  refusal: (t) =>
    paragraphs(
      t("Nothing was silenced.", "未做静默。") + (cause ? ` ${cause(t)}` : ""),
      t("Give a duration, then matchers, then a reason:", "请依次写时长、匹配条件和原因："),
      WINDOW_EXAMPLES.slice(0, cause ? 1 : undefined).join("\n"),
    ),
});

/** `[START] DURATION|END MATCHER… [reason]` */
export function parseWindow(args: string): WindowRequest | Refused {
  const [first, afterFirst] = firstWord(args);
  const startsAt = parseDuration(first) ? undefined : first;
  const [end, rest] = startsAt ? firstWord(afterFirst) : [first, afterFirst];
  const times = { startsAt, [parseDuration(end) ? "duration" : "endsAt"]: end };
  if (!windowRequest.safeParse({ ...times, matchers: [] }).success) return withUsage();
  const read = parseMatchersAndReason(rest);
  if ("slip" in read) return withUsage(read.slip);
  const { data, error } = windowRequest.safeParse({
    ...times,
    matchers: read.matchers.map(formatMatcher),
    reason: read.reason,
  });
  return data ?? withUsage(() => error.issues.map(({ path, message }) => `${path.join()}: ${message}.`).join(" "));
}
