import { API_CHANNEL, sameChat } from "../../core/chat/address.ts";
import { inlineCode } from "../../core/chat/markdown.ts";
import type { Command, CommandCall } from "../../core/commands/command.ts";
import type { Saying } from "../../core/outbox/post.ts";
import { CODE_MINUTES, findCode, issueCode, spendCode } from "./codes.ts";
import { pairChats, unpairChat } from "./pairings.ts";

export const pair: Command = {
  name: "pair",
  usage: "[CODE]",
  summary: (t) => t("share this conversation with another chat", "与另一个会话共享本对话"),
  role: "operator",
  async run(call) {
    if (call.origin.channel === API_CHANNEL)
      return "Only chats can be paired. Start a message with #N to talk in incident N.";
    if (call.args) return join(call);
    const command = inlineCode(`/pair ${await issueCode(call, "pair")}`);
    return (t) =>
      t(
        `Send ${command} in the other chat, as an operator, within ${CODE_MINUTES} minutes. It works once.`,
        `请在 ${CODE_MINUTES} 分钟内，以 operator 身份在另一个会话中发送 ${command}。仅可使用一次。`,
      );
  },
};

async function join({ tx, args, origin, actor }: CommandCall): Promise<Saying> {
  const code = await findCode(tx, args, "pair");
  if (!code) {
    return (t) =>
      t(
        "That code is wrong, used or expired. Send /pair in the other chat for a new one.",
        "配对码错误、已使用或已过期。请在另一个会话中重新发送 /pair。",
      );
  }
  const host = code.issuedIn;
  if (sameChat(host, origin))
    return (t) => t("Send that in the other chat, not this one.", "请在另一个会话中发送，而不是这里。");
  await spendCode(tx, args, "pair");
  return (await pairChats(tx, { host, sessionId: code.sessionId, by: code.issuedBy }, origin, actor)).welcome;
}

export const unpair: Command = {
  name: "unpair",
  summary: (t) => t("stop sharing with other chats", "解除配对"),
  role: "operator",
  async run({ tx, origin, actor }) {
    if (await unpairChat(tx, origin, actor))
      return (t) => t("Unpaired. This chat is on its own again.", "已解除配对，本会话恢复独立。");
    const room = tx.directory.roomOf(origin);
    if (!room) return (t) => t("This chat is not paired.", "本会话没有配对。");
    const table = inlineCode(`[rooms.${room}]`);
    return (t) =>
      t(
        `This chat is paired by ${table} in the config. Change it there.`,
        `本会话由配置中的 ${table} 固定配对，请在配置里修改。`,
      );
  },
};
