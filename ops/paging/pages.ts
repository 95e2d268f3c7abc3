import { randomUUID } from "node:crypto";
import { and, eq, inArray, isNull, or } from "drizzle-orm";
import { type Address, directUser } from "../../core/chat/address.ts";
import { type Account, directChatWith } from "../../core/chat/directory.ts";
import { literal } from "../../core/chat/markdown.ts";
import { isIn } from "../../core/outbox/live-pages.ts";
import { post, type Saying } from "../../core/outbox/post.ts";
import { withdraw } from "../../core/outbox/reach.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { accountsOf } from "../../core/people/accounts.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { audienceOf, shareSession } from "../../core/sessions/audience.ts";
import { sessionChats } from "../../core/sessions/tables.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { incidentCard, titleOf, viewOf } from "../incidents/cards/card.ts";
import type { CardConfig } from "../incidents/config.ts";
import { chronicle, sessionOf } from "../incidents/incidents.ts";
import { survey } from "../incidents/survey.ts";
import type { Incident } from "../incidents/tables.ts";
import type { PagingConfig } from "./config.ts";

export interface Paging {
  tx: Tx;
  config: PagingConfig & CardConfig;
  /** Locked. */
  incident: Incident;
  sessionId: string;
  /** Those of this policy's postings. Each new one is added. */
  tags: string[];
}

async function accountsNamed(tx: Tx, name: string): Promise<Account[]> {
  const person = tx.directory.people.get(name);
  return person ? accountsOf(tx, person) : [];
}

/** Returns the posting's tag, or nothing when the incident is in no group. */
export async function mention(paging: Paging, name: string): Promise<string | undefined> {
  const { tx, incident } = paging;
  const audience = await audienceOf(tx, await sessionOf(tx, incident));
  const groups = audience.filter(({ chat }) => !directUser(chat)).map(({ under: _under, ...chat }) => chat);
  if (groups.length === 0) return undefined;
  const mentions = [{ name, accounts: await accountsNamed(tx, name) }];
  return send(paging, groups, `mentioned ${name}`, (t) => {
    const [title, command] = [literal(clip(oneLine(titleOf(incident, t)), 120)), `\`/ack ${incident.id}\``];
    return {
      mentions,
      text: t(`${title} needs you. Take it with ${command}.`, `${title} 需要你处理，认领请发送 ${command}。`),
    };
  });
}

/** Returns the posting's tag, or nothing when the person has no account at this position. */
export async function messageDirectly(paging: Paging, name: string, position: number): Promise<string | undefined> {
  const { tx, config, incident, sessionId } = paging;
  const account = (await accountsNamed(tx, name))[position];
  if (!account) return undefined;
  const chat = directChatWith(account);
  const card = incidentCard(await viewOf(tx, config, incident, await survey(tx, incident.id, tx.now)));
  // So that a bare /ack works there, and they hear when somebody else takes it.
  await shareSession(tx, sessionId, [chat]);
  return send(paging, [chat], `messaged ${name} on ${account.channel}`, (t) => {
    const { text, ...message } = card(t);
    return { ...message, text: `${t("Nobody has acknowledged this yet.", "此故障尚无人认领。")}\n\n${text}` };
  });
}

/** A direct chat that refused its page leaves the incident, or all later news would fail there too. A target stays. */
export async function dropRefusingChat({ tx, sessionId }: Paging, tag: string): Promise<void> {
  for (const { channel, chat, state } of await tx.select().from(outbox).where(eq(outbox.tag, tag))) {
    if (!directUser(chat) || (state !== "failed" && !tx.directory.disabledChannels.includes(channel))) continue;
    const isIt = and(eq(sessionChats.channel, channel), eq(sessionChats.chat, chat));
    await tx.delete(sessionChats).where(and(eq(sessionChats.sessionId, sessionId), isIt, isNull(sessionChats.under)));
  }
}

async function send({ tx, incident, sessionId, tags }: Paging, to: Address[], deed: string, say: Saying) {
  // A chat that comes back after an outage gets the latest page, and not every one that it missed.
  if (tags.length > 0) await withdraw(tx, and(inArray(outbox.tag, tags), or(...to.map(isIn))));
  const tag = randomUUID();
  tags.push(tag);
  await post(tx, { to, kind: "alert", say, sessionId, tag, live: incident.severity });
  await chronicle(tx, incident, { kind: "escalated", text: deed, tag });
  return tag;
}
