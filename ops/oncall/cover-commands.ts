import { literal } from "../../core/chat/markdown.ts";
import type { Command, CommandCall } from "../../core/commands/command.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later } from "../../core/util/clock.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { Worded } from "../../core/util/language.ts";
import { addAbsence, cancelAbsence, comingAbsences, zoneOf } from "./absences.ts";
import { numberAfter, personFirst, personMeant, rotaMeant } from "./arguments.ts";
import type { NamedRota, Rotas } from "./config.ts";
import { isOneDay, periodIn } from "./periods.ts";
import { rotaNamed, scheduleOf } from "./rotas.ts";
import { answerSwap, askForSwap, openSwaps, swapAnswer, type WhichShift } from "./swaps.ts";
import type { Swap } from "./tables.ts";
import { describeAbsence, describeSwap } from "./wording.ts";

const AWAY_USAGE = "[PERSON] 3d | tomorrow | until friday | 2026-03-01 2026-03-07 | cancel [N]";
const CANCEL = "cancel|remove|off|back|取消|销假";
const SWAP_USAGE = "[ROTA] PERSON [2026-03-01] [for 2026-03-08 | next] | accept N | decline N | cancel N";

const write =
  (usage: string): Worded<string> =>
  (t) =>
    `${t("Write", "用法：")} \`${usage}\``;

const listed =
  (lines: Worded<string>[], none: Worded<string>): Worded<string> =>
  (t) =>
    lines.length > 0 ? literal(lines.map((line) => line(t)).join("\n")) : none(t);

const isListing = (args: string) => /^(list)?$/i.test(args);

/** The sender's only absence that is under way, or else their only one. */
async function ownAbsence(call: CommandCall): Promise<number> {
  const { tx } = call;
  const own = (await comingAbsences(tx, tx.now)).filter(({ person }) => person === personMeant(call));
  const [only] = [own.filter(({ from }) => from <= tx.now), own].find(({ length }) => length === 1) ?? [];
  if (only) return only.id;
  throw new WordedRefusal(400, "which_absence", (t) =>
    own.length === 0
      ? t("You have no absence to cancel.", "你没有可取消的请假。")
      : t(
          "Which one? /away lists them; then send /away cancel N.",
          "要取消哪一次？用 /away 查看，再发送 /away cancel N。",
        ),
  );
}

export function awayCommand(rotas: Rotas): Command {
  async function run(call: CommandCall): Promise<Worded<string>> {
    const { tx, args, actor } = call;
    if (isListing(args)) {
      const lines = (await comingAbsences(tx, tx.now)).map((one) => describeAbsence(one, zoneOf(rotas, one.person)));
      return listed(lines, (t) => `${t("Nobody is away.", "没有人请假。")} ${write(`/away ${AWAY_USAGE}`)(t)}`);
    }
    const cancelled = new RegExp(`^(${CANCEL})$`, "i").test(args) ? await ownAbsence(call) : numberAfter(CANCEL, args);
    if (cancelled) {
      await cancelAbsence(tx, rotas, cancelled, actor);
      return (t) => t(`Absence ${cancelled} is cancelled.`, `请假 ${cancelled} 已取消。`);
    }
    const [person, when] = personFirst(call, args);
    const period = periodIn(when, zoneOf(rotas, person), tx.now);
    if (!period) return write(`/away ${AWAY_USAGE}`);
    const { summary } = await addAbsence(tx, rotas, { person, ...period }, actor);
    return (t) => literal(summary(t));
  }
  const summary: Worded<string> = (t) => t("be left out of rotas and pages for a time", "请假，期间不值班也不被呼叫");
  return { name: "away", usage: AWAY_USAGE, summary, role: "operator", run };
}

/** A date alone means the shift that the person begins on that day, or else is in. */
async function shiftIn(when: string, tx: Tx, rota: NamedRota, person: string): Promise<WhichShift | undefined> {
  if (/^(next)?$/i.test(when)) return {};
  const period = periodIn(when, rota.timezone, tx.now);
  if (!period || !isOneDay(when) || period.until <= tx.now) return period;
  const ofDay = await scheduleOf(tx, rota, period.from, later(period.until, -1));
  const { from, until } = ofDay.findLast((stint) => stint.person === person) ?? period;
  return { from, until };
}

export function swapCommand(rotas: Rotas): Command {
  async function run(call: CommandCall): Promise<Worded<string>> {
    const { tx, args, actor } = call;
    if (isListing(args)) {
      const lines = (await openSwaps(tx, rotas, tx.now)).map((one) => describeSwap(one, rotaNamed(rotas, one.rota)));
      return listed(lines, (t) => `${t("No swap is open.", "没有待答复的换班。")} ${write(`/swap ${SWAP_USAGE}`)(t)}`);
    }
    const answer = swapAnswer.safeParse(args.toLowerCase().split(/\s/)[0]).data;
    if (answer) {
      const isOwn = (swap: Swap) => (answer === "cancel" ? swap.asker : swap.colleague) === personMeant(call);
      const own = args.toLowerCase() === answer ? (await openSwaps(tx, rotas, tx.now)).filter(isOwn) : [];
      const id = own.length === 1 ? own[0]?.id : numberAfter(answer, args);
      if (!id) return write(`/swap ${answer} N`);
      const outcome = await answerSwap(tx, rotas, id, answer, actor);
      return (t) => literal(outcome(t));
    }
    const [rota, rest] = await rotaMeant(rotas, call);
    const [given = "", returned] = rest.split(/\s+(?:for|换)(?:\s+|$)/i);
    const [written, ...words] = given.replace(/^with\s+/i, "").split(/\s+/);
    if (!written) return write(`/swap ${SWAP_USAGE}`);
    const [person, colleague] = [personMeant(call), personMeant(call, written)];
    const mine = await shiftIn(words.join(" "), tx, rota, person);
    const inReturn = returned === undefined ? undefined : await shiftIn(returned, tx, rota, colleague);
    if (!mine || (returned !== undefined && !inReturn)) return write(`/swap ${SWAP_USAGE}`);
    const swap = await askForSwap(tx, rota, { ...mine, person, colleague, inReturn }, actor);
    const hasChat = (await tx.directory.resolve(tx, [`person:${colleague}`], tx.now)).length > 0;
    const outcome: Worded<string> = (t) =>
      hasChat
        ? t(`Asked ${colleague}. Nothing changes until they accept.`, `已询问 ${colleague}，对方同意后才会生效。`)
        : t(
            `${colleague} has no chat account, so ask them yourself. An admin can then send /swap accept ${swap.id}.`,
            `${colleague} 没有聊天账号，请自行询问，再由管理员发送 /swap accept ${swap.id}。`,
          );
    return (t) => literal(`${outcome(t)}\n${describeSwap(swap, rota)(t)}`);
  }
  const summary: Worded<string> = (t) => t("ask a colleague to take or exchange a shift", "请同事替班或换班");
  return { name: "swap", usage: SWAP_USAGE, summary, role: "operator", run };
}
