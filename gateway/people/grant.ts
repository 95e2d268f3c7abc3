import { and, desc, eq } from "drizzle-orm";
import { audit } from "../../core/audit/audit.ts";
import { type Account, directChatWith } from "../../core/chat/directory.ts";
import { inlineCode, literal } from "../../core/chat/markdown.ts";
import { type Actor, hasRole, ROLES, type Role } from "../../core/chat/roles.ts";
import { splitAtColon } from "../../core/chat/targets.ts";
import type { Command } from "../../core/commands/command.ts";
import type { Entries } from "../../core/entries/entries.ts";
import { notify, type Saying } from "../../core/outbox/post.ts";
import { grantRole } from "../../core/people/accounts.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import { leaveConversations } from "../pairing/pairings.ts";
import { accessRequests } from "./tables.ts";

const REQUESTS_SHOWN = 20;

export const grant = (entries: Entries): Command => ({
  name: "grant",
  usage: "[CHANNEL:USER ROLE [NAME]]",
  summary: (t) => t("give someone a role, or list who asked", "授予角色，或查看申请列表"),
  role: "admin",
  async run({ tx, args, actor }) {
    if (!args) return listRequests(tx);
    const [written = "", named = "viewer", name, ...extra] = args.split(/\s+/);
    const [channel, user] = splitAtColon(written) ?? [];
    const role = ROLES.find((known) => known === named.toLowerCase());
    if (!channel || !user || !role || extra.length > 0) {
      const usage = `${inlineCode("/grant CHANNEL:USER ROLE [NAME]")} (${ROLES.join(", ")})`;
      return (t) => t(`Write ${usage}.`, `格式：${usage}。`);
    }
    const problem = tx.directory.problemWithChannel(channel);
    if (problem)
      return (t) => t(`Nothing granted: ${literal(problem)}`, `未授权：没有名为 ${literal(channel)} 的渠道。`);

    const person = await grantAccess(tx, entries, { account: { channel, user }, role, name }, actor);
    const [account, naming] = [inlineCode(written), inlineCode(`/grant ${written} ${role} NAME`)];
    return (t) => {
      const granted = t(`${account} now has the role ${role}.`, `${account} 的角色已设为 ${role}。`);
      const target = inlineCode(`person:${person}`);
      if (!hasRole(role, "operator")) return granted;
      return person
        ? `${granted} ${t(`They can be put on a rota and paged as ${target}.`, `现在可以将 ${target} 排入值班表并呼叫。`)}`
        : `${granted} ${t(`To put them on a rota or page them, name them: ${naming}`, `要排班或呼叫对方，请为其命名：${naming}`)}`;
    };
  },
});

interface Grant {
  account: Account;
  role: Role;
  /** Makes a stored person of the account, whom rotas and policies can name. */
  name?: string;
}

/** Returns the name of the stored person whose account it is, and whose role it has set too. */
async function keepPerson(tx: Tx, entries: Entries, { account, role, name }: Grant, actor: Actor) {
  const directory = await entries.directory(tx);
  const owner = directory.personWith(account)?.name;
  const id = owner ?? name;
  if (!id) return undefined;
  const entry = await entries.read(tx, { section: "people", id });
  const refuse = (code: string, english: string, chinese: string) =>
    new WordedRefusal(409, code, (t) => t(english, chinese));
  if (owner && entry?.file) {
    const english = `That account takes its role from [people.${id}] in the config. Change it there.`;
    throw refuse("set_in_config", english, `该账号的角色来自配置中的 [people.${id}]，请在配置里修改。`);
  }
  if (name && name !== id) throw refuse("account_taken", `That account is ${id}'s already.`, `该账号已属于 ${id}。`);
  // A slip in the name must not hand the account somebody else's rights.
  if (!owner && (entry || [...directory.people.keys()].some((known) => known.toLowerCase() === id.toLowerCase()))) {
    const english = `There is already a person named ${id}. Choose another name, or have them add the account with /link.`;
    throw refuse("name_taken", english, `已有名为 ${id} 的人。请换一个名字，或让其用 /link 关联该账号。`);
  }
  const written = { accounts: [`${account.channel}:${account.user}`], ...entry?.written, role };
  await entries.write(tx, { section: "people", id, written }, actor);
  return id;
}

/** Returns the person whose account it is, if any. */
export async function grantAccess(tx: Tx, entries: Entries, asked: Grant, actor: Actor): Promise<string | undefined> {
  const [{ channel, user }, { role }] = [asked.account, asked];
  const person = await keepPerson(tx, entries, asked, actor);
  const account = `${channel}:${user}`;
  await grantRole(tx, { channel, user }, role);
  tx.record(undefined, { type: "access.granted", by: actor, account, role });
  await audit(tx, { actor, action: "role.granted", details: { account, role } });
  if (role === "none") await leaveConversations(tx, directChatWith({ channel, user }), actor);
  else await welcome(tx, channel, user, role);
  return person;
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
