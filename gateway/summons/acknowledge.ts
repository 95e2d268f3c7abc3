import { randomUUID } from "node:crypto";
import { and, eq, gt, isNull, type SQL } from "drizzle-orm";
import { type Address, directChat } from "../../core/chat/address.ts";
import type { Person } from "../../core/chat/directory.ts";
import { escapeMarkdown } from "../../core/chat/markdown.ts";
import { isIn } from "../../core/outbox/live-pages.ts";
import { notify } from "../../core/outbox/post.ts";
import { type Attempt, attempts, isChatMessage, outbox } from "../../core/outbox/tables.ts";
import { actorOf } from "../../core/people/accounts.ts";
import { contactsOf } from "../../core/people/contacts.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import type { Gateway } from "../gateway.ts";
import { openingOf } from "../render/render.ts";
import { isAmong, type Queued, summonsesIn } from "./queue.ts";
import { worstOf } from "./wording.ts";

export type Admitting = Pick<Gateway, "admit">;

/** How long a link or a reply's code works. */
const ANSWER_WITHIN_MS = DAY_MS;
const LONGEST_ANSWER = 200;

export const isRecent = (now: Date): SQL => gt(attempts.begunAt, later(now, -ANSWER_WITHIN_MS));

export const isAnswerable = (now: Date) => and(isRecent(now), isNull(attempts.acknowledgedAt));

const isUnsentIn = (chat: Address) => and(eq(outbox.state, "pending"), isIn(chat), isChatMessage);

/** Nobody, once the person or the contact has been removed. */
export async function ownerOf(
  tx: Tx,
  { person: name, channel, address }: Pick<Attempt, "person" | "channel" | "address">,
): Promise<Person | undefined> {
  const person = tx.directory.people.get(name);
  const theirs = person ? await contactsOf(tx, tx.directory, person) : [];
  return theirs.some((contact) => contact.channel === channel && contact.address === address) ? person : undefined;
}

/** Runs, once, the commands of all that an attempt named or counted. Returns what to tell the person. */
export async function acknowledge(tx: Tx, gateway: Admitting, attempt: Attempt): Promise<string> {
  const t = tx.directory.wordsFor(attempt.channel);
  const person = await ownerOf(tx, attempt);
  if (!person) return t("Nothing was done: this contact has been removed.", "未执行任何操作：此联系方式已被移除。");
  const [first] = await tx
    .update(attempts)
    .set({ acknowledgedAt: tx.now, state: "reached", why: null })
    .where(and(eq(attempts.id, attempt.id), isAnswerable(tx.now)))
    .returning();
  if (!first) return t("This has been answered already, or has expired.", "此通知已确认过，或已过期。");
  const answer = await runCommandsOf(tx, gateway, person, await summonsesIn(tx, attempt.id));
  if (attempt.way === "push" && answer) await tellInChat(tx, person, answer);
  return answer;
}

/** A push's button shows no answer. Where the command has just told their direct chat itself, once is enough. */
async function tellInChat(tx: Tx, { name }: Person, answer: string): Promise<void> {
  for (const chat of await tx.directory.resolve(tx, [`person:${name}`], tx.now)) {
    const isNews = and(isUnsentIn(chat), eq(outbox.createdAt, tx.now), eq(outbox.onlyAsEdit, false));
    if ((await tx.$count(outbox, isNews)) === 0) await notify(tx, [chat], escapeMarkdown(answer));
  }
}

/** Answers with the reply to the worst of them, which is the one that was named. */
export async function runCommandsOf(tx: Tx, gateway: Admitting, person: Person, summonses: Queued[]): Promise<string> {
  const [first, ...rest] = summonses;
  if (!first) return "";
  await tx.update(outbox).set({ wanted: false }).where(isAmong(summonses));
  const commands = new Set([worstOf([first, ...rest]), ...summonses].flatMap(({ summoned }) => summoned.command ?? []));
  const answers: string[] = [];
  for (const command of commands) answers.push(await runAs(tx, gateway, person, first.channel, command));
  const [answer = "", ...others] = answers;
  if (others.length === 0 || others.every((other) => other === answer)) return answer;
  const t = tx.directory.wordsFor(first.channel);
  return answer + t(` The other ${others.length} are answered too.`, `其余 ${others.length} 个也已处理。`);
}

/** As if they had typed it in a direct chat on the notifier. No sender serves that chat, so the reply is collected here. */
async function runAs(tx: Tx, gateway: Admitting, person: Person, channel: string, text: string): Promise<string> {
  const [id, chat] = [randomUUID(), directChat(person.name)];
  await gateway.admit(tx, {
    ...{ id, ref: id, channel, chat, user: person.name, actor: actorOf(person), text, addressed: true },
    settings: { session_scope: "chat" },
    capabilities: { threads: false, streaming: false },
  });
  const replies = await tx.update(outbox).set({ state: "sent" }).where(isUnsentIn({ channel, chat })).returning();
  const done = tx.directory.wordsFor(channel)("Done.", "已完成。");
  return replies.map(({ message }) => openingOf(message, LONGEST_ANSWER)).join(" ") || done;
}
