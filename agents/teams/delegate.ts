import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { inbox } from "../../core/sessions/tables.ts";
import { defineTool, type Tool, type ToolContext } from "../../core/tools/tool.ts";
import { Refusal } from "../../core/util/errors.ts";
import { DELEGATE } from "../roster/members.ts";
import type { Agent, Roster } from "../roster/roster.ts";
import { lockAsker } from "./progress.ts";
import { teamTasks } from "./tables.ts";
import { announce, message, taskBehind, tasksOf } from "./tasks.ts";

const planSchema = (members: string[]) =>
  z.object({
    tasks: z
      .array(
        z.object({
          name: z.string().trim().min(1).max(40).describe("Short and unique, such as error-logs"),
          member: z.enum(members),
          brief: z.string().trim().min(1).max(8000).describe("The question, service, time range and evidence so far"),
          after: z.array(z.string().trim()).max(50).default([]).describe("Names of tasks whose reports it needs"),
        }),
      )
      .min(1),
  });

type Plan = z.output<ReturnType<typeof planSchema>>;

const refuse = (why: string) => new Refusal(400, "bad_plan", why);

/** Only files the tasks. They start when the run has saved its step and lets go of its worker. */
export function delegateTool(runtime: Runtime, agents: Roster["agents"], agent: Agent): Tool {
  const { members, max_tasks } = agent.settings;
  const listed = members.map((name) => `- ${name}: ${agents.get(name)?.settings.description ?? "an agent"}`);
  return defineTool({
    name: DELEGATE,
    description: [
      `Hand up to ${max_tasks} tasks to your team. They run in parallel, and you get the reports when all have ended.`,
      "A member sees only its brief and the reports that it waits for. Pass evidence by number, such as [E3].",
      "Answer simple questions yourself. The members:",
      ...listed,
    ].join("\n"),
    effect: "read",
    parameters: planSchema(members),
    async run(plan, context) {
      await transact(runtime, (tx) => file(tx, agents, agent, plan, context));
      const names = plan.tasks.map(({ name }) => name).join(", ");
      return { status: "waiting", reason: `The team has yet to report on ${names}.` };
    },
  });
}

async function file(
  tx: Tx,
  agents: Roster["agents"],
  agent: Agent,
  { tasks }: Plan,
  context: ToolContext,
): Promise<void> {
  const { sessionId, runId, actor, origin } = context;
  const asker = await lockAsker(tx, sessionId);
  const isCurrent = and(eq(inbox.sessionId, sessionId), eq(inbox.seq, asker.doneSeq + 1), eq(inbox.runId, runId));
  if ((await tx.$count(inbox, isCurrent)) === 0) throw refuse("Only an agent can delegate. Ask it in words.");

  const parent = await taskBehind(tx, asker);
  const askers = [...(parent?.askers ?? []), agent.name];
  if (askers.some((name, at) => askers.length - at > (agents.get(name)?.settings.max_depth ?? 0))) {
    throw refuse("Delegation may go no deeper (max_depth). Do this yourself.");
  }
  const earlier = (await tasksOf(tx, runId)).map(({ name }) => name);
  const left = agent.settings.max_tasks - earlier.length;
  if (tasks.length > left) throw refuse(`This run may delegate ${Math.max(left, 0)} more tasks (max_tasks).`);
  const problem = problemWithPlan(tasks, earlier);
  if (problem) throw refuse(problem);

  const rows = tasks.map(({ name, member, brief, after }) => ({
    ...{ homeId: asker.parentId ?? asker.id, runId, askerId: asker.id, parentId: parent?.id, askers, actor, origin },
    ...{ name: tx.redact(name), after: tx.redact(after), member, createdAt: tx.now },
    standIn: agents.get(member)?.settings.stand_in ?? agent.name,
    messages: [message(tx, "brief", agent.name, brief)],
  }));
  for (const task of await tx.insert(teamTasks).values(rows).returning()) announce(tx, task);
}

interface Planned {
  name: string;
  after: string[];
}

/** Why these tasks could never all end, given the run's `earlier` ones. */
export function problemWithPlan(tasks: Planned[], earlier: string[]): string | undefined {
  const names = [...earlier, ...tasks.map(({ name }) => name)];
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated) return `There is already a task named ${repeated}. Give each a name of its own.`;
  const unknown = tasks.flatMap(({ after }) => after).find((name) => !names.includes(name));
  if (unknown) return `There is no task named ${unknown} to wait for. The tasks are: ${names.join(", ")}.`;

  let stuck = tasks;
  for (let before = 0; before !== stuck.length; ) {
    before = stuck.length;
    stuck = stuck.filter(({ after }, _at, left) => left.some(({ name }) => after.includes(name)));
  }
  if (stuck.length === 0) return undefined;
  return `A cycle in "after" keeps these from ever starting: ${stuck.map(({ name }) => name).join(", ")}.`;
}
