import { directUser } from "../../core/chat/address.ts";
import { escapeMarkdown, link, literal } from "../../core/chat/markdown.ts";
import type { Command, CommandCall } from "../../core/commands/command.ts";
import type { Db } from "../../core/db/store.ts";
import { rowId } from "../../core/http/routes.ts";
import { formatTime, later, parseDuration } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { Worded } from "../../core/util/language.ts";
import { localInstant } from "../analysis/local-time.ts";
import { assigneeNamed } from "../incidents/actions.ts";
import { calendarLink } from "./calendar.ts";
import { localTime, type Rotas } from "./config.ts";
import { leaveNote, noteText } from "./handover.ts";
import { addOverride, removeOverride } from "./overrides.ts";
import { allRotas, dutyOf, type NamedRota, rotaNamed, stintAt } from "./rotas.ts";
import type { overrides } from "./tables.ts";

const OVERRIDE_USAGE = "[ROTA] [PERSON] [2026-03-01T09:00] 8h | remove N";

export const describeOverride =
  ({ timezone }: NamedRota, { id, person, from, until }: typeof overrides.$inferSelect): Worded<string> =>
  (t) => {
    const [start, end] = [formatTime(from, timezone), formatTime(until, timezone)];
    return t(`Override ${id}: ${person}, ${start} to ${end}`, `替班 ${id}：${person}，${start} 至 ${end}`);
  };

/** Plain text. */
export async function describeDuty(db: Db, rota: NamedRota, now: Date): Promise<Worded<string>> {
  const { person, until, next, overrides } = await dutyOf(db, rota, now);
  const end = until && formatTime(until, rota.timezone);
  return (t) =>
    [
      t(`${rota.id}: ${person} is on call`, `${rota.id}：${person} 值班`) +
        (end ? t(` until ${end}, then ${next}.`, `至 ${end}，之后是 ${next}。`) : t(".", "。")),
      ...overrides.map((override) => describeOverride(rota, override)(t)),
    ].join("\n");
}

export function onCallCommands(rotas: Rotas, publicUrl: string | undefined): Command[] {
  const all = allRotas(rotas);

  /** The rota that the first word names, else the only one, else the sender's own; and the rest of the words. */
  async function rotaMeant({ tx, args, actor }: CommandCall): Promise<[NamedRota, string]> {
    const named = all.find(({ id }) => id === args.split(/\s/)[0]);
    if (named) return [named, args.slice(named.id.length).trim()];
    const me = tx.directory.personActingAs(actor.id)?.name ?? "";
    const onDuty: NamedRota[] = [];
    for (const rota of all) if ((await stintAt(tx, rota, tx.now)).person === me) onDuty.push(rota);
    const mine = all.filter((rota) => rota.people.includes(me) || onDuty.includes(rota));
    const [only] = [all, mine].find(({ length }) => length === 1) ?? [];
    if (only) return [only, args];
    const names = Object.keys(rotas).join(", ");
    throw new WordedRefusal(400, "which_rota", (t) =>
      t(`Name the rota first: ${names}.`, `请先写明值班表：${names}。`),
    );
  }

  async function showDuty({ tx, args, origin }: CommandCall): Promise<Worded<string>> {
    const parts: Worded<string>[] = [];
    const asked = args ? [rotaNamed(rotas, args)] : all;
    const duties = asked.map(async (rota) => ({ rota, duty: await describeDuty(tx, rota, tx.now) }));
    for (const { rota, duty } of await Promise.all(duties)) {
      parts.push((t) => literal(duty(t)));
      if (!directUser(origin.chat)) continue;
      const url = await calendarLink(tx, rota, publicUrl);
      parts.push((t) => (publicUrl ? link(t("Calendar", "日历"), url) : t("Calendar: ", "日历：") + literal(url)));
    }
    return (t) => parts.map((part) => part(t)).join("\n\n");
  }

  async function override(call: CommandCall): Promise<Worded<string>> {
    const { tx, args, actor } = call;
    const removed = rowId.safeParse(/^remove\s+(\d+)$/i.exec(args)?.[1]).data;
    if (removed) {
      await removeOverride(tx, removed, actor);
      return (t) => t(`Override ${removed} is removed.`, `替班 ${removed} 已取消。`);
    }
    const [rota, rest] = await rotaMeant(call);
    const words = rest.split(/\s+/);
    const lengthMs = parseDuration(words.pop() ?? "");
    const start = localTime.safeParse(words.at(-1)).data;
    if (start) words.pop();
    if (!lengthMs || words.length > 1) return (t) => `${t("Write", "用法：")} \`/override ${OVERRIDE_USAGE}\``;
    const [written = "me"] = words;
    const person = assigneeNamed(tx.directory, written, actor) ?? written.replace(/^@/, "");
    const from = start ? localInstant(start, rota.timezone) : tx.now;
    const added = await addOverride(tx, rota, { person, from, until: later(from, lengthMs) }, actor);
    return (t) => literal(`${rota.id} · ${describeOverride(rota, added)(t)}`);
  }

  async function handover(call: CommandCall): Promise<Worded<string>> {
    const [rota, rest] = await rotaMeant(call);
    const text = noteText.safeParse(rest).data;
    if (!text)
      return (t) => t("Write `/handover TEXT`, in at most 2,000 characters.", "用法：`/handover 内容`，最多 2000 字。");
    await leaveNote(call.tx, rota, text, call.actor);
    const name = literal(rota.id);
    return (t) => t(`Kept for the next hand-over of ${name}.`, `已记下，将在 ${name} 下次交接班时转达。`);
  }

  const answering =
    (run: (call: CommandCall) => Promise<Worded<string>>) =>
    async (call: CommandCall): Promise<Worded<string>> => {
      if (all.length === 0)
        return (t) =>
          t("There is no rota. Add a `[rotas.ID]` table to the config.", "尚无值班表，请在配置中添加 `[rotas.ID]`。");
      try {
        return await run(call);
      } catch (error) {
        if (!(error instanceof WordedRefusal)) throw error;
        return (t) => escapeMarkdown(error.say(t));
      }
    };

  return [
    {
      name: "oncall",
      usage: "[ROTA]",
      summary: (t) => t("who is on call", "查看谁在值班"),
      role: "viewer",
      run: answering(showDuty),
    },
    {
      name: "override",
      usage: OVERRIDE_USAGE,
      summary: (t) => t("take or give on-call time", "替班或请人替班"),
      role: "operator",
      run: answering(override),
    },
    {
      name: "handover",
      usage: "[ROTA] TEXT",
      freeText: true,
      summary: (t) => t("leave a note for the next shift", "给下一班留言"),
      role: "operator",
      run: answering(handover),
    },
  ];
}
