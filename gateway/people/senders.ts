import { formatAddress } from "../../core/chat/address.ts";
import { inlineCode, literal } from "../../core/chat/markdown.ts";
import type { Actor } from "../../core/chat/roles.ts";
import type { Command } from "../../core/commands/command.ts";
import { reply } from "../../core/outbox/post.ts";
import { identify } from "../../core/people/accounts.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { clip, oneLine } from "../../core/util/text.ts";
import { type Arrival, originOf } from "../arrival.ts";
import { accessRequests } from "./tables.ts";

const LONGEST_NAME = 60;

/** Anyone can call themselves alice, so a name that the config gives to a person is shown with its account. */
export async function identifySender(tx: Tx, arrival: Arrival): Promise<Actor> {
  const chosen = clip(oneLine(arrival.userName ?? "") || arrival.user, LONGEST_NAME);
  const folded = chosen.normalize("NFKC").toLowerCase();
  const isTaken = [...tx.directory.people.keys()].some((person) => person.toLowerCase() === folded);
  const name = isTaken ? `${chosen} (${arrival.channel}:${arrival.user})` : chosen;
  return arrival.actor ?? identify(tx, tx.directory, arrival, name);
}

/** What a stranger wrote is not kept. They are told once, so they cannot make the bot flood a chat. */
export async function turnAway(tx: Tx, arrival: Arrival, actor: Actor): Promise<void> {
  const { id, channel, user, chat } = arrival;
  tx.record(undefined, { type: "message.refused", id, from: originOf(arrival), actor });
  const first = await tx
    .insert(accessRequests)
    .values({ channel, user, chat, name: actor.name, at: tx.now })
    .onConflictDoNothing()
    .returning();
  if (first.length === 0) return;
  const grant = inlineCode(`/grant ${channel}:${user} viewer`);
  await reply(tx, originOf(arrival), (t) =>
    t(
      `You do not have access to Dutyroom yet. Ask an admin to send me ${grant}. If you have access in another app, send me /link in a direct message there.`,
      `你还没有值班室的使用权限，请管理员向我发送 ${grant}。如果你在其他应用里已有权限，可以在那边私聊我发送 /link。`,
    ),
  );
}

export const whoami: Command = {
  name: "whoami",
  summary: (t) => t("your account, role and this chat's id", "你的账号、角色和本会话的 ID"),
  role: "viewer",
  run:
    async ({ actor, origin, user }) =>
    (t) =>
      [
        t(
          `You are ${literal(actor.name)}, with the ${actor.role} role.`,
          `你是 ${literal(actor.name)}，角色为 ${actor.role}。`,
        ),
        `${t("Account: ", "账号：")}${inlineCode(`${origin.channel}:${user}`)}`,
        `${t("This chat: ", "本会话：")}${inlineCode(formatAddress(origin))}`,
      ].join("\n"),
};
