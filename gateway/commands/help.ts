import { inlineCode } from "../../core/chat/markdown.ts";
import { hasRole, type Role } from "../../core/chat/roles.ts";
import type { Command } from "../../core/commands/command.ts";
import type { Translate, Worded } from "../../core/util/language.ts";

export interface CommandGroup {
  title: Worded<string>;
  commands: Command[];
}

export const help = (groups: () => CommandGroup[]): Command => ({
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
        ...groups().flatMap((group) => describeGroup(group, actor.role, t)),
      ].join("\n\n"),
});

function describeGroup({ title, commands }: CommandGroup, role: Role, t: Translate): string[] {
  const lines = commands
    .filter((command) => hasRole(role, command.role))
    .map(({ name, usage, summary }) => `- ${inlineCode(usage ? `/${name} ${usage}` : `/${name}`)} ${summary(t)}`);
  return lines.length > 0 ? [`**${title(t)}**`, lines.join("\n")] : [];
}
