import type { Command, CommandCall } from "../../core/chat/command.ts";
import { parseDuration } from "../../core/clock.ts";
import type { Worded } from "../../core/language.ts";
import type { OpsConfig } from "../config.ts";
import type { Doer } from "../incidents/actions.ts";
import { pickIncident } from "../incidents/pick.ts";
import { requestWindow, windowRequest } from "./requests.ts";
import { endSilence, listSilences, type Outcome, silenceIncident } from "./silences.ts";
import { describeSilence } from "./wording.ts";

const SILENCES_LISTED = 15;
const MATCHER = /^([^\s=!~",]+(?:=~|!~|!=|=)(?:"(?:[^"\\]|\\.)*"|[^\s"]*[^\s",]))(?:[\s,]+|$)/;
/** Shown back as the reason, it would read as if the silence lasted that long. */
const HOLDS_DURATION = /\b\d+ ?[mhd]\b|\b(minutes?|hours?|days?)\b|[\d一两二三四五六七八九十半] ?个?(小时|分钟|天)/i;
const WINDOW_EXAMPLES =
  '\n\n- `/maintenance 2h service="db" upgrade`\n- `/maintenance 2026-03-01T22:00:00+08:00 2h service="db"`';

const doerOf = ({ actor, origin: { channel, chat, thread } }: CommandCall): Doer => ({
  ...actor,
  from: { channel, chat, thread },
});

const replyOf = (outcome: Outcome): Worded<string> => ("refusal" in outcome ? outcome.refusal : outcome.say);

function firstWord(text: string): [word: string, rest: string] {
  const [word = ""] = text.split(/\s/, 1);
  return [word, text.slice(word.length).trim()];
}

/** `[START] DURATION|END MATCHER… [reason]` */
export function parseWindow(args: string) {
  const [first, afterFirst] = firstWord(args);
  const startsAt = parseDuration(first) ? undefined : first;
  let [end, rest] = startsAt ? firstWord(afterFirst) : [first, afterFirst];
  const matchers: string[] = [];
  for (let found = MATCHER.exec(rest); found?.[1]; found = MATCHER.exec(rest)) {
    matchers.push(found[1]);
    rest = rest.slice(found[0].length);
  }
  // A mistyped matcher that was taken for the reason would leave the window wider than was meant.
  if (/=|!~|[“”]/.test(rest) || /[“”]/.test(matchers.join())) return undefined;
  return windowRequest.safeParse({
    startsAt,
    [parseDuration(end) ? "duration" : "endsAt"]: end,
    matchers,
    reason: rest,
  }).data;
}

export const silenceCommands = (config: OpsConfig): Command[] => [
  {
    name: "silence",
    usage: "[N] [2h] [reason]",
    summary: (t) => t("silence an incident's alerts for a while", "暂时静默某个故障的告警"),
    role: "operator",
    async run(call) {
      const picked = await pickIncident(call);
      if ("refusal" in picked) return picked.refusal;
      const [word, rest] = firstWord(picked.rest.replace(/^for\s+(?=\d)/i, ""));
      const durationMs = parseDuration(word);
      if (!durationMs && (/^[-\d０-９]/.test(word) || HOLDS_DURATION.test(picked.rest)))
        return (t) =>
          t(
            "Give the duration as 30m, 2h or 1d, before any reason. Nothing was silenced.",
            "时长请写成 30m、2h 或 1d，放在原因之前。未做静默。",
          );
      const asked = { durationMs, reason: durationMs ? rest : picked.rest };
      return replyOf(await silenceIncident(call.tx, config, picked.incident, doerOf(call), asked));
    },
  },
  {
    name: "silences",
    summary: (t) => t("list silences and maintenance windows", "列出静默和维护窗口"),
    role: "viewer",
    async run({ tx }) {
      const live = await listSilences(tx, tx.now, { limit: SILENCES_LISTED + 1 });
      return (t) =>
        live
          .map((silence, at) =>
            at < SILENCES_LISTED
              ? describeSilence(silence, config.incidents.timezone, t, 1)
              : t("Older ones: GET /api/silences", "更早的见 GET /api/silences"),
          )
          .join("\n\n") || t("Nothing is silenced.", "当前没有静默。");
    },
  },
  {
    name: "unsilence",
    usage: "[N | S3]",
    summary: (t) => t("end an incident's silences, or one from /silences", "结束某个故障的静默，或 /silences 中的一条"),
    role: "operator",
    async run(call) {
      const { tx, args } = call;
      const named = /^s(\d{1,9})\b/i.exec(args)?.[1];
      if (named) return replyOf(await endSilence(tx, config, Number(named), doerOf(call)));
      const picked = await pickIncident(call);
      if ("refusal" in picked) return picked.refusal;
      const { id } = picked.incident;
      const replies: Worded<string>[] = [];
      for (const silence of await listSilences(tx, tx.now, { incidentId: id, limit: 1000 })) {
        replies.push(replyOf(await endSilence(tx, config, silence.id, doerOf(call))));
      }
      return (t) =>
        replies.map((say) => say(t)).join("\n\n") ||
        t(
          `#${id} has no silence of its own. /silences lists the others.`,
          `#${id} 没有自己的静默。用 /silences 查看其他静默。`,
        );
    },
  },
  {
    name: "maintenance",
    usage: "[start] 2h label=value… [reason]",
    summary: (t) => t("plan a maintenance window", "设置维护窗口"),
    role: "operator",
    async run(call) {
      const request = parseWindow(call.args);
      if (request) return replyOf(await requestWindow(call.tx, config, doerOf(call), request));
      return (t) =>
        t(
          "Give a duration, then matchers in straight quotes, then a reason with no = in it:",
          "请依次写时长、匹配条件（英文引号）和原因（不含 =）：",
        ) + WINDOW_EXAMPLES;
    },
  },
];
