import { API_CHANNEL, directUser, sameChat } from "../../core/chat/address.ts";
import { inlineCode, literal } from "../../core/chat/markdown.ts";
import type { Command, CommandCall } from "../../core/commands/command.ts";
import type { Saying } from "../../core/outbox/post.ts";
import { CODE_MINUTES, findCode, issueCode, spendCode } from "../pairing/codes.ts";
import { endLink, makeLink } from "./links.ts";

export const link: Command = {
  name: "link",
  usage: "[CODE]",
  summary: (t) =>
    t("join your accounts on different apps (direct messages only)", "关联你在不同应用中的账号（仅限私聊）"),
  // The account that redeems a code is usually one that we do not know yet.
  role: "none",
  async run(call) {
    const { tx, args, origin, actor } = call;
    if (origin.channel === API_CHANNEL || !directUser(origin.chat)) {
      // Everyone in the group has now seen it.
      await spendCode(tx, args, "link");
      return (t) =>
        t(
          "/link works only in a direct message to me. A code shown here no longer works.",
          "/link 只能在私聊中使用。发在这里的关联码已作废。",
        );
    }
    if (args) return redeem(call);
    if (actor.role === "none") {
      return (t) =>
        t(
          "Send /link from the account that already has access, to get a code.",
          "请用已有权限的账号发送 /link 获取关联码。",
        );
    }
    const command = inlineCode(`/link ${await issueCode(call, "link")}`);
    return (t) =>
      t(
        `From your other account, send me ${command} in a direct message within ${CODE_MINUTES} minutes. Whoever sends it acts as you, so show it to nobody.`,
        `请在 ${CODE_MINUTES} 分钟内，用另一个账号私聊我发送 ${command}。发送者将获得你的身份，请勿告诉他人。`,
      );
  },
};

async function redeem({ tx, args, origin, user, actor }: CommandCall): Promise<Saying> {
  const code = await findCode(tx, args, "link");
  if (!code) {
    return (t) =>
      t(
        "That code is wrong, used or expired. Send /link from your other account for a new one.",
        "关联码错误、已使用或已过期。请用另一个账号重新发送 /link。",
      );
  }
  if (sameChat(code.issuedIn, origin)) return (t) => t("Send that from your other account.", "请用另一个账号发送。");
  await spendCode(tx, args, "link");
  const account = { channel: origin.channel, user };
  if (tx.directory.personWith(account)) {
    return (t) =>
      t(
        "The config already says whose account this is. Send /link from here, and the code from the other account.",
        "配置中已指定此账号的归属。请在这里发送 /link，再用另一个账号发送关联码。",
      );
  }
  const { issuedBy, issuedIn } = code;
  const role = await makeLink(tx, { account, to: issuedBy.id, allowedBy: issuedBy, tell: [issuedIn] }, actor);
  if (!role) {
    return (t) =>
      t(
        "An admin has shut this account out. Ask them to /grant it a role.",
        "此账号已被管理员停用，请联系管理员用 /grant 授权。",
      );
  }
  const name = literal(issuedBy.name);
  return (t) =>
    t(
      `Linked: you are ${name} here too, with the role ${role}. /unlink undoes it.`,
      `已关联：你在这里也是 ${name}，角色为 ${role}。发送 /unlink 可解除。`,
    );
}

export const unlink: Command = {
  name: "unlink",
  summary: (t) => t("undo /link for this account", "解除此账号的关联"),
  role: "viewer",
  async run({ tx, origin: { channel }, user, actor }) {
    if (!(await endLink(tx, { channel, user }, actor))) {
      return (t) => t("This account was not joined by /link.", "此账号不是通过 /link 关联的。");
    }
    return (t) => t("This account is no longer linked.", "已解除此账号的关联。");
  },
};
