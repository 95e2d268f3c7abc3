import { z } from "zod";
import { WAYS } from "../../core/chat/ways.ts";
import { formatDuration, parseDuration } from "../../core/util/clock.ts";
import type { Translate } from "../../core/util/language.ts";

export const LADDER_WAYS = ["chat", ...WAYS] as const;

/** One way to a person, and how long after their page began it is tried. */
export interface Rung {
  way: (typeof LADDER_WAYS)[number];
  afterMs: number;
}

export const CHINESE_WAYS = { chat: "私聊", email: "邮件", push: "推送", sms: "短信", call: "电话" };

const MOST_RUNGS = 12;

/** Written as ["chat", "push", "sms after 1m"]. A way with no time of its own goes together with the one before it. */
export const ladderSchema = z
  .array(z.string())
  .min(1, "must name at least one way")
  .max(MOST_RUNGS, `must not have more than ${MOST_RUNGS} ways`)
  .transform((written, context) => {
    let afterMs = 0;
    return written.flatMap((words, at): Rung[] => {
      const [, name, delay] = /^(\w+)(?: +after +(\S+))?$/.exec(words.trim().toLowerCase()) ?? [];
      const way = LADDER_WAYS.find((known) => known === name);
      const ownMs = delay ? parseDuration(delay) : afterMs;
      if (way && ownMs !== undefined && ownMs >= afterMs) {
        afterMs = ownMs;
        return [{ way, afterMs }];
      }
      const message =
        way && ownMs !== undefined
          ? "must not come sooner than the way before it: each time counts from the start of the page"
          : `must be one of ${LADDER_WAYS.join(", ")}, perhaps with a time, as in "call after 3m"`;
      context.addIssue({ code: "custom", path: [at], message });
      return [];
    });
  });

export const writeLadder = (ladder: Rung[]): string[] =>
  ladder.map(({ way, afterMs }, at) =>
    afterMs > (ladder[at - 1]?.afterMs ?? 0) ? `${way} after ${formatDuration(afterMs).replaceAll(" ", "")}` : way,
  );

/** Leaves out the ways that a person lacks. The first that is left takes the place of the first, so nobody waits for nothing. */
export function usableRungs(ladder: Rung[], has: (way: Rung["way"]) => boolean): Rung[] {
  const usable = ladder.filter(({ way }) => has(way));
  const gainedMs = (usable[0]?.afterMs ?? 0) - (ladder[0]?.afterMs ?? 0);
  return usable.map(({ way, afterMs }) => ({ way, afterMs: afterMs - gainedMs }));
}

/** It can get through do-not-disturb. */
export const wakes = (way: Rung["way"]): boolean => way !== "chat" && way !== "email";

export const wayWord = (way: Rung["way"], t: Translate): string =>
  t({ chat: "chat", email: "email", push: "push", sms: "SMS", call: "call" }[way], CHINESE_WAYS[way]);
