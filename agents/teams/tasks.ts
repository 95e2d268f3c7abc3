import { randomUUID } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import { lookup, rowOf } from "../../core/db/batched.ts";
import type { Db } from "../../core/db/store.ts";
import { TEAM_READER } from "../../core/errands/delegated.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { MessageInput, TaskInput } from "../../core/sessions/input.ts";
import { isPrivate } from "../../core/sessions/of-chats.ts";
import type { NewSession, Session } from "../../core/sessions/sessions.ts";
import { clipMiddle } from "../../core/util/text.ts";
import { type Task, type TaskMessage, teamTasks } from "./tables.ts";

const LONGEST_MESSAGE = 12_000;

export const isDelegated = (input: MessageInput | TaskInput): boolean =>
  input.kind === "task" && input.errand?.reader === TEAM_READER;

export const isOpen = ({ state }: Task): boolean => state === "waiting" || state === "running";

export const tasksOf = (db: Db, runId: string): Promise<Task[]> => tasksOfRun(db, { runId });

const tasksOfRun = lookup(
  { runId: "uuid" },
  ({ runId }) => sql`select * from ${teamTasks} where ${teamTasks.runId} = ${runId} order by id`,
  rowOf(teamTasks),
);

export const taskById = async (db: Db, id: number): Promise<Task | undefined> =>
  (await db.select().from(teamTasks).where(eq(teamTasks.id, id)))[0];

/** The task that a member's session was opened for. */
export async function taskBehind(db: Db, { taskId }: Session): Promise<Task | undefined> {
  return taskId === null ? undefined : taskById(db, taskId);
}

export const message = (tx: Tx, kind: TaskMessage["kind"], from: string | null, text: string): TaskMessage => ({
  ...{ at: tx.now.toISOString(), kind, from },
  text: clipMiddle(tx.redact(text), LONGEST_MESSAGE),
});

export function announce(tx: Tx, { id, homeId, state }: Task): void {
  tx.record(homeId, { type: "record.changed", kind: "task", id: String(id), change: state });
}

/** Changes the row and `task` alike. The caller holds the lock on the asker's session, which guards all its tasks. */
export async function change(tx: Tx, task: Task, changes: Partial<Omit<Task, "id">>, said?: TaskMessage) {
  const messages = said ? [...task.messages, said] : task.messages;
  Object.assign(task, changes, { messages });
  task.endedAt ??= isOpen(task) ? null : tx.now;
  await tx
    .update(teamTasks)
    .set({ ...changes, messages, endedAt: task.endedAt })
    .where(eq(teamTasks.id, task.id));
  if (changes.state) announce(tx, task);
}

/** For a model: how each task ended, and what its member said. */
export const describeResults = (tasks: Task[]): string =>
  tasks
    .map(({ name, member, state, messages }) => `### ${name} (${member}): ${state}\n${messages.at(-1)?.text}`)
    .join("\n\n");

/** A member sees what its home may, and no chat can be paired into it. */
export const memberSession = (home: Session, taskId: number): NewSession => ({
  key: `${home.key}/task/${taskId}/${randomUUID()}`,
  kind: "member",
  privacy: isPrivate(home) ? "private" : "restricted",
  ...{ channel: home.channel, chat: home.chat, asideAbout: home.asideAbout, parentId: home.id, taskId },
});
