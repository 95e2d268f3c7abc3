import { randomUUID } from "node:crypto";
import { and, eq, gt, ne } from "drizzle-orm";
import { escapeMarkdown } from "../../core/chat/markdown.ts";
import { tellAdmins } from "../../core/outbox/post.ts";
import { summon } from "../../core/outbox/summon.ts";
import { type Attempt, attempts } from "../../core/outbox/tables.ts";
import { accountsOf } from "../../core/people/accounts.ts";
import { contactsOf } from "../../core/people/contacts.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, HOUR_MS, later } from "../../core/util/clock.ts";
import type { Translate } from "../../core/util/language.ts";
import type { Limits } from "./config.ts";
import type { Queued } from "./queue.ts";

const PERIODS = [
  { key: "per_day", ms: DAY_MS, english: "a day", chinese: "每天" },
  { key: "per_hour", ms: HOUR_MS, english: "an hour", chinese: "每小时" },
] as const;

export type Cap = (typeof PERIODS)[number] & { most: number; isTold: boolean };

/** The person's attempts of the last day by this way and for this purpose, without those that cost nothing. */
export function recentAttempts(tx: Tx, { way, summoned: { person, purpose } }: Queued): Promise<Attempt[]> {
  const isAlike = and(eq(attempts.person, person), eq(attempts.way, way), eq(attempts.purpose, purpose));
  return tx
    .select()
    .from(attempts)
    .where(and(isAlike, gt(attempts.begunAt, later(tx.now, -DAY_MS)), ne(attempts.state, "refused")));
}

/** Those dated ahead of now are from before the clock was set back, and must not hold up a page until it catches up. */
export const within = (recent: Attempt[], ms: number, now: Date): Attempt[] =>
  recent.filter(({ begunAt }) => Math.abs(now.getTime() - begunAt.getTime()) < ms);

export function capReached(recent: Attempt[], limits: Limits, now: Date): Cap | undefined {
  for (const period of PERIODS) {
    const counted = within(recent, period.ms, now);
    const notices = counted.filter(({ state }) => state === "capped");
    const most = limits[period.key];
    if (counted.length - notices.length >= most)
      return { ...period, most, isTold: notices.some(({ why }) => why === period.key) };
  }
  return undefined;
}

/** `notify` is the `[delivery]` key. Somebody with no chat account hears of it by push or mail. */
export async function tellOfCap(tx: Tx, { way, summoned }: Queued, cap: Cap, notify: string[] | undefined) {
  const { person: name } = summoned;
  const [what, chinese, section] = way === "call" ? ["calls", "电话", "[calls]"] : ["SMS", "短信", "[sms]"];
  const say = (t: Translate) => ({
    title: t(
      `${name} has reached the cap on ${what}, ${cap.most} ${cap.english}.`,
      `发给 ${name} 的${chinese}已达上限（${cap.chinese} ${cap.most} 次）。`,
    ),
    text: t(
      `Until there is room again, pages pass on to the next way. To allow more, raise ${cap.key} under ${section}.`,
      `恢复之前，呼叫将直接改用下一种方式。如需放宽，请调高 ${section} 下的 ${cap.key}。`,
    ),
  });
  const targets = [...(notify ?? tx.directory.admins()), `person:${name}`];
  await tellAdmins(tx, (t) => escapeMarkdown(`⚠️ ${say(t).title} ${say(t).text}`), targets);

  const person = tx.directory.people.get(name);
  if (!person || (await accountsOf(tx, person)).length > 0) return;
  const to = (await contactsOf(tx, tx.directory, person)).find(({ way }) => way === "push" || way === "email");
  if (to) await summon(tx, { to, person: name, severity: "warning", say, tag: randomUUID() });
}
