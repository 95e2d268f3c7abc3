import { inlineCode } from "../../core/chat/markdown.ts";
import { hasRole } from "../../core/chat/roles.ts";
import type { Command, ListedCommand } from "../../core/commands/command.ts";
import { grouped } from "../../core/util/collections.ts";
import type { Translate, Worded } from "../../core/util/language.ts";

const TITLES: Record<ListedCommand["helpGroup"], Worded<string>> = {
  basics: (t) => t("Basics", "基础"),
  incidents: (t) => t("Incidents and on call", "故障与值班"),
  agent: (t) => t("The agent and its tools", "智能体与工具"),
  chats: (t) => t("Chats and people", "会话与成员"),
};

export const help = (commands: () => ListedCommand[]): Command => ({
  name: "help",
  summary: (t) => t("list these commands", "列出命令"),
  role: "viewer",
  run:
    async ({ actor }) =>
    (t) =>
      [
        t(
          "Ask me anything in plain words, or use a command (! works in place of /).",
          "可以直接提问，也可以使用命令（/ 可写作 !）。",
        ),
        ...[
          ...grouped(
            commands().filter(({ role }) => hasRole(actor.role, role)),
            ({ helpGroup }) => helpGroup,
          ),
        ].flatMap(([group, its]) => [`**${TITLES[group](t)}**`, its.map((command) => describe(command, t)).join("\n")]),
      ].join("\n\n"),
});

const describe = ({ name, usage, summary }: Command, t: Translate): string =>
  `- ${inlineCode(usage ? `/${name} ${usage}` : `/${name}`)} ${summary(t)}`;
