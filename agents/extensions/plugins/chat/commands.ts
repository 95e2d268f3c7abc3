import { codeBlock, escapeMarkdown, inlineCode, literal } from "../../../../core/chat/markdown.ts";
import type { Command, CommandCall } from "../../../../core/commands/command.ts";
import type { Saying } from "../../../../core/outbox/post.ts";
import { Refusal } from "../../../../core/util/errors.ts";
import type { Translate } from "../../../../core/util/language.ts";
import { clip } from "../../../../core/util/text.ts";
import { diffOf } from "../files.ts";
import { disable, enable, findPlugin, listPlugins, type Plugin, remove } from "../installed.ts";
import { reviewOf } from "../review.ts";
import type { Grants } from "../variables.ts";
import { firstWord, request } from "./requests.ts";
import { bullets, reviewCard, stateWords } from "./words.ts";

const LONGEST_DIFF = 6000;

const USAGE = [
  ...["browse [WORD]", "install SOURCE", "show NAME", "diff NAME", "enable NAME REVISION"],
  ...["update NAME [SOURCE]", "disable NAME", "remove NAME"],
]
  .map((form) => inlineCode(`/plugin ${form}`))
  .join(", ");

export const pluginCommand = (grants: Grants): Command => ({
  name: "plugin",
  usage: "[browse|install|enable|update|disable|remove]",
  summary: (t) => t("list, install and manage plugins", "查看、安装和管理插件"),
  role: "admin",
  run: (call) =>
    manage(grants, call).catch((error) => {
      // Each change refuses before it writes, so the transaction can go on.
      if (error instanceof Refusal) return escapeMarkdown(error.message);
      throw error;
    }),
});

async function manage(grants: Grants, call: CommandCall): Promise<Saying | undefined> {
  const { tx, actor, origin, session } = call;
  const [action, args] = firstWord(call.args);
  const [name, revision] = firstWord(args);
  async function stateLines(...plugins: Plugin[]) {
    const reviews = await Promise.all(plugins.map((plugin) => reviewOf(tx, grants, plugin)));
    return (t: Translate) => reviews.map((review) => `${inlineCode(review.name)} ${stateWords(review, t)}`);
  }

  if (action === "browse" || (name && (action === "install" || action === "update")))
    return request(tx, { action, args, actor, origin, sessionId: session.id });
  if (name && (action === "show" || (action === "enable" && !revision)))
    return reviewCard(await reviewOf(tx, grants, await findPlugin(tx, name)), tx);
  if (name && action === "diff") return showDiff(call, await findPlugin(tx, name));
  if (name && action === "remove") {
    await remove(tx, name, actor);
    return (t) => t(`Removed ${name}.`, `已移除 ${name}。`);
  }
  if (name && (action === "enable" || action === "disable")) {
    const changing = action === "enable" ? enable(tx, name, revision.toLowerCase(), actor) : disable(tx, name, actor);
    const lines = await stateLines(await changing);
    return (t) => lines(t).join();
  }
  const lines = await stateLines(...(await listPlugins(tx)));
  return (t) => `${bullets(lines(t), t) || t("No plugin is installed.", "尚未安装插件。")}\n\n${USAGE}`;
}

async function showDiff({ tx }: CommandCall, { name, current, pending }: Plugin): Promise<Saying> {
  if (!pending) return (t) => t(`No revision of ${name} is waiting.`, `${name} 没有待确认的版本。`);
  const diff = await diffOf(tx, current, pending);
  const route = inlineCode(`/api/plugins/${name}/diff`);
  return (t) =>
    codeBlock(clip(diff, LONGEST_DIFF), "diff") +
    (diff.length > LONGEST_DIFF
      ? t(`\n\nThis is only its start. ${route} has all.`, `\n\n以上只是开头，完整内容见 ${route}。`)
      : "");
}

export const pluginsCommand: Command = {
  name: "plugins",
  summary: (t) => t("list the commands that plugins add", "列出插件提供的命令"),
  role: "viewer",
  async run({ tx }) {
    const inForce = (await listPlugins(tx)).flatMap(({ enabled, current }) => (enabled && current?.contents) || []);
    const lines = inForce
      .flatMap(({ commands, skills }) => [...commands, ...skills])
      .map(({ name, description }) => `- ${inlineCode(`/${name}`)} ${literal(clip(description, 100))}`);
    return (t) =>
      lines.join("\n") ||
      t(
        "No plugin adds a command. An admin can install one with /plugin.",
        "没有插件提供命令。管理员可用 /plugin 安装。",
      );
  },
};
