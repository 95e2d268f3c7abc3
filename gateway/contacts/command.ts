import { directUser } from "../../core/chat/address.ts";
import { escapeMarkdown, inlineCode } from "../../core/chat/markdown.ts";
import type { NotifierAddress } from "../../core/chat/ways.ts";
import type { Command } from "../../core/commands/command.ts";
import type { Saying } from "../../core/outbox/post.ts";
import { formatContact, waysOf } from "../../core/people/contacts.ts";
import type { Translate } from "../../core/util/language.ts";
import { paragraphs } from "../../core/util/text.ts";
import {
  addContact,
  CODE_MINUTES,
  type Keeping,
  type ListedContact,
  listContacts,
  removeContact,
  verifyContact,
  wrongCode,
} from "./book.ts";
import { howToWrite, maskContact, plainContact } from "./written.ts";

const shown = (contact: NotifierAddress) => inlineCode(maskContact(contact));

const usage = (t: Translate) =>
  t(
    "`/contact add NOTIFIER:ADDRESS` sends a code, `/contact verify CODE` proves it, and `/contact remove N` removes one.",
    "`/contact add 通知服务:地址` 发送验证码，`/contact verify 验证码` 完成验证，`/contact remove 序号` 移除。",
  );

export const contact: Command = {
  name: "contact",
  usage: "[add NOTIFIER:ADDRESS | verify CODE | remove N]",
  summary: (t) =>
    t("your phone, push and mail for pages (direct messages only)", "管理接收呼叫的电话、推送和邮箱（仅限私聊）"),
  role: "viewer",
  keptToChat: true,
  privateArgs: true,
  async run({ tx, args, origin, actor }) {
    if (!directUser(origin.chat)) {
      return (t) =>
        t(
          "Nothing was done. Send /contact in a direct message to me, as others can read this chat.",
          "未执行任何操作。其他人可以看到本会话，请私聊我发送 /contact。",
        );
    }
    const person = tx.directory.personOf(actor);
    if (!person) {
      return (t) =>
        t(
          "Only somebody under [people] can be paged. Ask an admin to add you there.",
          "只有 [people] 中的人员才能被呼叫，请联系管理员添加。",
        );
    }
    return act({ tx, person, actor }, args);
  },
};

async function act(keeping: Keeping, args: string): Promise<Saying> {
  const [, verb = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
  if (/^(add|添加)$/i.test(verb)) {
    const added = shown(await addContact(keeping, rest));
    return (t) =>
      t(
        `A code is on its way to ${added}. Send \`/contact verify CODE\` within ${CODE_MINUTES} minutes. If none comes, /contact says why.`,
        `验证码正发往 ${added}。请在 ${CODE_MINUTES} 分钟内发送 \`/contact verify 验证码\`。如未收到，发送 /contact 查看原因。`,
      );
  }
  if (/^(verify|验证)$/i.test(verb) && rest) {
    const verified = await verifyContact(keeping, rest);
    if (!verified) throw wrongCode();
    return (t) =>
      t(
        `${shown(verified)} is verified, and your pages can go there. \`/page me\` tries it.`,
        `${shown(verified)} 已验证，可以接收呼叫。发送 \`/page me\` 试一试。`,
      );
  }
  if (/^(remove|移除|删除)$/i.test(verb)) return remove(keeping, rest);
  return list(keeping);
}

/** By its place in the list, as it was added, or by its notifier alone. */
async function remove(keeping: Keeping, which: string): Promise<Saying> {
  const [meant, ...others] = (await listContacts(keeping)).filter((one, at) =>
    [String(at + 1), formatContact(one), one.channel].includes(plainContact(which)),
  );
  if (!meant || others.length > 0) {
    return (t) =>
      t(
        "Nothing was removed. Give the contact's number in /contact.",
        "未移除任何联系方式。请写上它在 /contact 中的序号。",
      );
  }
  await removeContact(keeping, meant);
  return (t) => t(`${shown(meant)} is removed.`, `已移除 ${shown(meant)}。`);
}

async function list(keeping: Keeping): Promise<Saying> {
  const { directory } = keeping.tx;
  const theirs = await listContacts(keeping);
  return (t) => {
    const lines = theirs.map((one, at) => {
      const ways = waysOf(directory, one).map(({ way }) => way);
      const by = ways.join(", ") || t("its notifier is gone", "通知服务已不存在");
      return `${at + 1}. ${shown(one)} (${by}): ${stateOf(one, t)}`;
    });
    const none = t("You have no contact yet.", "你还没有联系方式。");
    return paragraphs(lines.join("\n") || none, usage(t), escapeMarkdown(howToWrite(directory)(t)));
  };
}

function stateOf({ state, problem }: ListedContact, t: Translate): string {
  if (state === "configured") return t("from the config", "来自配置");
  if (state === "verified") return t("verified", "已验证");
  if (!problem) return t("waiting for its code", "等待验证");
  const why = escapeMarkdown(problem);
  return t(`its code may not have arrived (${why})`, `验证码可能未送达（${why}）`);
}
