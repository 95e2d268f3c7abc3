import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Turn } from "../../core/sessions/conversation.ts";
import { callSignature } from "../../core/tools/tool.ts";
import { formatDuration } from "../../core/util/clock.ts";
import type { Worded } from "../../core/util/language.ts";
import type { Agent } from "../roster/roster.ts";
import type { Limit, Run } from "../run/run.ts";
import { budgetOf, spentWithTeam } from "../teams/budget.ts";
import type { Caller } from "../toolbox/call.ts";
import { spentOnRun, spentToday } from "../usage/spent.ts";
import type { LimitsConfig } from "./config.ts";

type Limits = LimitsConfig["limits"];

/** The rest of a run's budget is kept for the model's summary. */
const WORKING_SHARE = 0.8;

/** The limit that forbids the run another step with tools, if any does. */
export async function limitReached(limits: Limits, run: Run): Promise<Limit | undefined> {
  return (await dailyLimit(run.runtime, limits, run.caller)) ?? (await runBudget(run)) ?? stepLimit(run);
}

export function outOfTime(agent: Agent): Limit {
  const time = formatDuration(agent.settings.max_run_time);
  return {
    why: (t) => t(`I reached the time limit of ${time} (max_run_time)`, `已达到 ${time} 的时间上限（max_run_time）`),
    exhausted: true,
  };
}

export async function dailyLimit(
  runtime: Runtime,
  limits: Limits,
  { agent, actor }: Caller,
): Promise<Limit | undefined> {
  const spent = await spentToday(runtime.db, runtime.clock.now(), actor.id, agent.name);
  const asker = actor.id === "system:alert" ? "alert" : "person";
  const budgets: [key: string, used: number, most: number][] = [
    ["limits.daily_tokens", spent.all.tokens, limits.daily_tokens],
    ["limits.daily_usd", spent.all.usd, limits.daily_usd],
    [`limits.${asker}_daily_tokens`, spent.actor.tokens, limits[`${asker}_daily_tokens`]],
    [`limits.${asker}_daily_usd`, spent.actor.usd, limits[`${asker}_daily_usd`]],
    [`agents.${agent.name}.daily_tokens`, spent.agent.tokens, agent.settings.daily_tokens],
    [`agents.${agent.name}.daily_usd`, spent.agent.usd, agent.settings.daily_usd],
  ];
  const [key] = budgets.find(([, used, most]) => used >= most) ?? [];
  if (!key) return undefined;
  return {
    why: (t) => t(`today's budget is spent until 00:00 UTC (${key})`, `今日预算已用完，UTC 0 点恢复（${key}）`),
    exhausted: true,
  };
}

async function runBudget(run: Run): Promise<Limit | undefined> {
  if (run.steps === 0) return undefined;
  const { max_run_time, members } = run.agent.settings;
  const most = budgetOf(run.agent, run.input);
  const { tokens, usd } = await (members.length > 0 ? spentWithTeam : spentOnRun)(run.runtime.db, run.id);
  const budgets: { share: number; why: Worded<string> }[] = [
    { share: run.claim.ageMs / max_run_time, why: outOfTime(run.agent).why },
    {
      share: tokens / most.tokens,
      why: (t) => t("I reached this run's token limit (max_run_tokens)", "已达到单次 token 上限（max_run_tokens）"),
    },
    {
      share: usd / most.usd,
      why: (t) => t("I reached this run's cost limit (max_run_usd)", "已达到单次费用上限（max_run_usd）"),
    },
  ];
  const [fullest] = budgets.filter(({ share }) => share >= WORKING_SHARE).sort((a, b) => b.share - a.share);
  return fullest && { why: fullest.why, exhausted: fullest.share >= 1 };
}

function stepLimit({ steps, turns, agent: { settings } }: Pick<Run, "steps" | "turns" | "agent">): Limit | undefined {
  if (isRepeating(turns, settings.max_repeats)) {
    return { why: (t) => t("I kept repeating the same calls", "我在重复相同的调用"), exhausted: false };
  }
  if (steps < settings.max_steps) return undefined;
  return { why: (t) => t("I reached the step limit (max_steps)", "已达到步数上限（max_steps）"), exhausted: false };
}

const CYCLE_LENGTHS = [2, 3, 4];

/** Whether the latest steps all make one same call, or go round a short cycle, `times` over. */
function isRepeating(turns: Turn[], times: number): boolean {
  const steps = turns
    .slice(turns.findLastIndex(({ role }) => role === "user") + 1)
    .flatMap((turn) =>
      turn.role === "assistant"
        ? [turn.toolCalls.map(({ name, args, malformed }) => callSignature(name, args) + (malformed ?? "")).sort()]
        : [],
    );
  if (steps.length < times) return false;
  const latest = steps.slice(-times);
  if (latest[0]?.some((call) => latest.every((step) => step.includes(call)))) return true;
  return CYCLE_LENGTHS.some((length) => {
    const laps = steps.slice(-length * times).map(String);
    return laps.length === length * times && laps.every((step, at) => step === laps[at % length]);
  });
}
