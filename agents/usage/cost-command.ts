import { and, eq, gte, inArray, or } from "drizzle-orm";
import type { Command } from "../../core/commands/command.ts";
import { sessions } from "../../core/sessions/tables.ts";
import type { Translate } from "../../core/util/language.ts";
import { dayOf, spentOn, type Totals } from "./spent.ts";
import { usage } from "./tables.ts";

export type DailyBudgets = Record<`${"" | "person_" | "alert_"}daily_${"tokens" | "usd"}`, number>;

export const cost = (limits: DailyBudgets): Command => ({
  name: "cost",
  summary: (t) => t("tokens and money spent", "用量和费用"),
  role: "viewer",
  async run({ tx, session, shared = session, actor }) {
    const isToday = gte(usage.at, new Date(dayOf(tx.now)));
    const homes = [session.id, shared.id];
    const isFamily = or(inArray(sessions.id, homes), inArray(sessions.parentId, homes));
    const here = await spentOn(
      tx,
      inArray(usage.sessionId, tx.select({ id: sessions.id }).from(sessions).where(isFamily)),
    );
    const yours = await spentOn(tx, and(isToday, eq(usage.actorId, actor.id)));
    const all = await spentOn(tx, isToday);
    return (t) =>
      [
        t("- This conversation: ", "- 本对话：") + describe(here, t),
        t("- You today: ", "- 你今天：") +
          describe(yours, t) +
          budget(limits.person_daily_tokens, limits.person_daily_usd, t),
        t("- Everyone today (UTC): ", "- 今日合计（UTC）：") +
          describe(all, t) +
          budget(limits.daily_tokens, limits.daily_usd, t),
      ].join("\n");
  },
});

const count = (tokens: number) => tokens.toLocaleString("en-US");
const dollars = (usd: number) => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

const budget = (tokens: number, usd: number, t: Translate) =>
  t(` (budget ${count(tokens)} tokens, ${dollars(usd)})`, `（预算 ${count(tokens)} token，${dollars(usd)}）`);

function describe({ calls, tokens, usd, unpricedCalls, estimatedCalls }: Totals, t: Translate): string {
  const parts = [
    t(`${count(tokens)} tokens`, `${count(tokens)} token`),
    estimatedCalls > 0 && t("estimated", "含估算"),
    (unpricedCalls === 0 || unpricedCalls < calls) && dollars(usd),
    unpricedCalls > 0 &&
      t(`price unknown for ${unpricedCalls} of ${calls} calls`, `${calls} 次调用中 ${unpricedCalls} 次价格未知`),
  ];
  return parts.filter(Boolean).join(t(", ", "，"));
}
