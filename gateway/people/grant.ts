import { and, desc, eq } from "drizzle-orm";
import { audit } from "../../core/audit/audit.ts";
import { type Account, directChatWith } from "../../core/chat/directory.ts";
import { inlineCode, literal } from "../../core/chat/markdown.ts";
import { type Actor, ROLES, type Role } from "../../core/chat/roles.ts";
import { splitAtColon } from "../../core/chat/targets.ts";
import type { Command } from "../../core/commands/command.ts";
import { notify, type Saying } from "../../core/outbox/post.ts";
import { grantRole } from "../../core/people/accounts.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { leaveConversations } from "../pairing/pairings.ts";
import { accessRequests } from "./tables.ts";

const REQUESTS_SHOWN = 20;

export const grant: Command = {
  name: "grant",
  usage: "[CHANNEL:USER ROLE]",
  summary: (t) => t("give someone a role, or list who asked", "授予角色，或查看申请列表"),
  role: "admin",
  async run({ tx, args, actor }) {
    if (!args) return listRequests(tx);
    const [written = "", named = "viewer", ...extra] = args.split(/\s+/);
    const [channel, user] = splitAtColon(written) ?? [];
    const role = ROLES.find((known) => known === named.toLowerCase());
    if (!channel || !user || !role || extra.length > 0) {
      const usage = `${inlineCode("/grant CHANNEL:USER ROLE")} (${ROLES.join(", ")})`;
      return (t) => t(`Write ${usage}.`, `格式：${usage}。`);
    }
    const problem = tx.directory.problemWithChannel(channel);
    if (problem)
      return (t) => t(`Nothing granted: ${literal(problem)}`, `未授权：没有名为 ${literal(channel)} 的渠道。`);

    const person = tx.directory.personWith({ channel, user });
    if (person) {
      const table = inlineCode(`[people.${person.name}]`);
      return (t) =>
        t(
          `That account takes its role from ${table} in the config. Change it there.`,
          `该账号的角色来自配置中的 ${table}，请在配置里修改。`,
        );
    }
    await grantAccess(tx, { channel, user }, role, actor);
    return (t) =>
      t(`${inlineCode(written)} now has the role ${role}.`, `${inlineCode(written)} 的角色已设为 ${role}。`);
  },
};

export async function grantAccess(tx: Tx, { channel, user }: Account, role: Role, actor: Actor): Promise<void> {
  const account = `${channel}:${user}`;
  await grantRole(tx, { channel, user }, role);
  tx.record(undefined, { type: "access.granted", by: actor, account, role });
  await audit(tx, { actor, action: "role.granted", details: { account, role } });
  if (role === "none") await leaveConversations(tx, directChatWith({ channel, user }), actor);
  else await welcome(tx, channel, user, role);
}

async function welcome(tx: Tx, channel: string, user: string, role: string): Promise<void> {
  const theirs = and(eq(accessRequests.channel, channel), eq(accessRequests.user, user));
  for (const { chat, name } of await tx.delete(accessRequests).where(theirs).returning()) {
    const who = literal(name);
    await notify(tx, [{ channel, chat }], (t) =>
      t(
        `${who}, you now have the ${role} role. Ask me again, or try /help.`,
        `${who}，你已获得 ${role} 角色。请重新提问，或发送 /help。`,
      ),
    );
  }
}

async function listRequests(tx: Tx): Promise<Saying> {
  const requests = await tx.select().from(accessRequests).orderBy(desc(accessRequests.at)).limit(REQUESTS_SHOWN);
  if (requests.length === 0) return (t) => t("Nobody is waiting for access.", "没有待处理的权限申请。");
  const lines = requests.map(
    ({ channel, user, name }) => `- ${literal(name)}: ${inlineCode(`/grant ${channel}:${user} viewer`)}`,
  );
  return (t) => [t("Waiting for access:", "等待授权："), "", ...lines].join("\n");
}
