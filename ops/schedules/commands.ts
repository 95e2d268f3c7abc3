import { z } from "zod";
import { literal } from "../../core/chat/markdown.ts";
import { hasRole } from "../../core/chat/roles.ts";
import type { Command, CommandCall } from "../../core/commands/command.ts";
import type { Db } from "../../core/db/store.ts";
import type { Worded } from "../../core/util/language.ts";
import { scheduleName } from "./definition.ts";
import { isOverdue, runNow } from "./due.ts";
import { historyOf, latestRuns } from "./history.ts";
import { type Sight, seenBy } from "./privacy.ts";
import { takeProposal } from "./proposals.ts";
import { parsed } from "./refusal.ts";
import {
  createSchedule,
  deleteSchedule,
  editSchedule,
  findSchedule,
  listSchedules,
  pauseSchedule,
  resumeSchedule,
} from "./store.ts";
import type { Schedule } from "./tables.ts";
import { firstWord, parseOptions } from "./typed.ts";
import { type Choices, ownerFor, vet, withChanges } from "./vet.ts";
import { comingTimes, describeDefinition, describeOutcome, describeRun, describeState } from "./wording.ts";

const SCHEDULES_LISTED = 20;
const RUNS_LISTED = 5;

const usage: Worded<string> = (t) =>
  [
    '- `/schedule add morning cron="0 9 * * *" timezone=Asia/Shanghai playbook=health`',
    `- \`/schedule add watch every=30m deliver_when=changed ${t("Has PR 412 been merged?", "PR 412 合并了吗？")}\``,
    '- `/schedule edit morning cron="30 8 * * 1-5"`',
    "- `/schedule show|pause|resume|run|delete morning`",
    t("\nOr ask me in your own words.", "\n也可以直接用自己的话告诉我。"),
  ].join("\n");

/** Undefined when there are none. */
export async function overview(db: Db, sight: Sight, now: Date): Promise<Worded<string> | undefined> {
  const all = await listSchedules(db, sight, SCHEDULES_LISTED + 1);
  if (all.length === 0) return undefined;
  const latest = await latestRuns(db, all);
  return (t) =>
    all
      .map((schedule, at) => {
        if (at === SCHEDULES_LISTED) return t("- Older ones: GET /api/schedules", "- 更早的见 GET /api/schedules");
        const run = latest.get(schedule.id);
        const last = run ? ` · ${t("last: ", "上次：")}${describeOutcome(run, t)}` : "";
        return `- **${literal(schedule.name)}** · ${describeState(schedule, isOverdue(schedule, now), t)}${last}`;
      })
      .join("\n");
}

const saved =
  (schedule: Schedule): Worded<string> =>
  (t) => {
    const name = `**${literal(schedule.name)}**`;
    const heading = schedule.paused
      ? t(`${name} is saved, and still paused.`, `${name} 已保存，仍处于暂停状态。`)
      : schedule.nextRunAt
        ? t(`${name} is scheduled.`, `${name} 已安排。`)
        : t(`${name} has no time left to run.`, `${name} 已没有待运行的时间。`);
    return `${heading}\n\n${describeDefinition(schedule.definition, comingTimes(schedule), t)}`;
  };

type Call = CommandCall & { sight: Sight };
type Verb = (call: Call, name: string, rest: string) => Promise<Worded<string>>;

const show: Verb = async ({ tx, sight }, name) => {
  const schedule = await findSchedule(tx, sight, name);
  const { definition } = schedule;
  const runs = await historyOf(tx, sight, schedule, RUNS_LISTED);
  return (t) =>
    [
      `**${literal(schedule.name)}** · ${describeState(schedule, isOverdue(schedule, tx.now), t)}`,
      describeDefinition(definition, comingTimes(schedule), t),
      runs.length > 0 ? t("Last runs:", "最近的运行：") : t("It has not run yet.", "尚未运行过。"),
      ...runs.map((run) => `- ${describeRun(run, definition.timezone, t)}`),
    ].join("\n\n");
};

const changesIn = (choices: Choices): Record<string, Verb> => ({
  async add({ tx, actor, origin, agent, sight }, name, rest) {
    parsed(z.object({ name: scheduleName }), { name });
    const usual = { agent, deliverTo: ["origin"], owner: ownerFor(tx, actor, origin) };
    const definition = await vet(tx, choices, sight, withChanges(usual, parseOptions(rest)), origin);
    return saved(await createSchedule(tx, actor, name, definition, origin));
  },
  async edit({ tx, actor, origin, sight }, name, rest) {
    const schedule = await findSchedule(tx, sight, name);
    const definition = await vet(tx, choices, sight, withChanges(schedule.definition, parseOptions(rest)), origin);
    return saved(await editSchedule(tx, actor, schedule, definition));
  },
  async pause({ tx, actor, sight }, name) {
    await pauseSchedule(tx, actor, await findSchedule(tx, sight, name));
    return (t) => t(`**${literal(name)}** is paused.`, `**${literal(name)}** 已暂停。`);
  },
  resume: async ({ tx, actor, sight }, name) =>
    saved(await resumeSchedule(tx, actor, await findSchedule(tx, sight, name))),
  async run({ tx, actor, sight }, name) {
    await runNow(tx, actor, await findSchedule(tx, sight, name));
    return (t) => t(`**${literal(name)}** is running now.`, `**${literal(name)}** 已开始运行。`);
  },
  async delete({ tx, actor, sight }, name) {
    await deleteSchedule(tx, actor, await findSchedule(tx, sight, name));
    return (t) => t(`**${literal(name)}** is deleted.`, `**${literal(name)}** 已删除。`);
  },
  async confirm({ tx, actor, origin }, number) {
    const { name, definition, createdAt } = await takeProposal(tx, number, origin);
    return saved(await createSchedule(tx, actor, name, definition, origin, createdAt));
  },
  async cancel({ tx, origin }, number) {
    const name = literal((await takeProposal(tx, number, origin)).name);
    return (t) => t(`**${name}** was not scheduled.`, `已取消，未创建 **${name}**。`);
  },
});

export function scheduleCommand(choices: Choices): Command {
  const changes = new Map(Object.entries(changesIn(choices)));

  async function answer(call: Call): Promise<Worded<string>> {
    const { tx, actor, args, sight } = call;
    const [typed, afterVerb] = firstWord(args);
    const [verb, [name, rest]] = [typed.toLowerCase(), firstWord(afterVerb)];
    if (verb === "" || verb === "list") {
      const lines = await overview(tx, sight, tx.now);
      return (
        lines ?? ((t) => `${t("Nothing is scheduled. To begin:", "还没有定时任务。可以这样创建：")}\n\n${usage(t)}`)
      );
    }
    if (verb === "show" && name) return show(call, name, rest);
    const change = changes.get(verb);
    if (!change || !name) return usage;
    if (hasRole(actor.role, "operator")) return change(call, name, rest);
    return (t) =>
      t(
        `/schedule ${verb} needs the operator role, and yours is ${actor.role}. Ask an operator.`,
        `/schedule ${verb} 需要 operator 角色，你目前是 ${actor.role}。请联系 operator。`,
      );
  }

  return {
    name: "schedule",
    usage: "[add|show|edit|pause|resume|run|delete NAME]",
    freeText: true,
    summary: (t) => t("list or manage scheduled reports", "查看或管理定时报告"),
    role: "viewer",
    keptToChat: true,
    run: (call) => answer({ ...call, sight: seenBy(call.actor, call.origin) }),
  };
}
