import { codeBlock, inlineCode, literal } from "../../../../core/chat/markdown.ts";
import type { Action } from "../../../../core/chat/message.ts";
import type { Saying } from "../../../../core/outbox/post.ts";
import type { Redactor } from "../../../../core/redact/redact.ts";
import type { Translate } from "../../../../core/util/language.ts";
import { clip } from "../../../../core/util/text.ts";
import type { Catalogue } from "../fetch/marketplace.ts";
import type { Review } from "../review.ts";

const MOST_LISTED = 30;
const LONGEST_BUTTON = 64;

type Shown = NonNullable<Review["current"]>;

export function bullets(lines: string[], t: Translate): string {
  const more = lines.length - MOST_LISTED;
  const shown = more > 0 ? [...lines.slice(0, MOST_LISTED), t(`and ${more} more`, `另有 ${more} 项`)] : lines;
  return shown.map((line) => `- ${line}`).join("\n");
}

export function stateWords({ state, current, pending }: Review, t: Translate): string {
  const agreed =
    state === "enabled"
      ? t(`${current?.revision} is in force`, `${current?.revision} 已生效`)
      : t(`${current?.revision} is disabled`, `${current?.revision} 已停用`);
  const waiting = t(`${pending?.revision} waits for an admin`, `${pending?.revision} 待管理员确认`);
  return [current && agreed, pending && waiting].filter(Boolean).join(t(", ", "，"));
}

/** Never shortened: agreeing to a revision is agreeing to each of these. */
function programs({ hooks, mcpServers }: Shown, isUpdate: boolean, { redact }: Pick<Redactor, "redact">, t: Translate) {
  const all = [
    ...hooks.map((hook) => ({
      ...hook,
      title: t("Hook ", "钩子 ") + inlineCode(`${hook.event} ${hook.matcher ?? ""}`.trim()),
    })),
    ...mcpServers.map((server) => ({ ...server, title: t("MCP server ", "MCP 服务 ") + inlineCode(server.name) })),
  ];
  if (all.length === 0) return [t("It runs no program.", "它不运行任何程序。")];
  const isMasked = all.some(({ runs }) => redact(runs) !== runs);
  return [
    t("**It runs these, outside the sandbox:**", "**它会在沙箱之外运行：**"),
    ...all.map(
      ({ title, runs, isNew }) =>
        `${title}${isUpdate && isNew ? t(" (new or changed)", "（新增或已更改）") : ""}\n${codeBlock(runs)}`,
    ),
    isMasked &&
      t(
        "⚠️ Part of this looks like a secret and is masked. Read it whole in the console.",
        "⚠️ 其中疑似密钥的部分已被遮盖，请在控制台查看完整内容。",
      ),
  ];
}

function offerings({ skills, commands, agents, playbooks }: Shown, t: Translate): string {
  const kinds: [string, string[]][] = [
    [t("Skills: ", "技能："), skills.map(({ name }) => name)],
    [t("Commands: ", "命令："), commands.map(({ name }) => `/${name}`)],
    [t("Agents: ", "智能体："), agents.map(({ name }) => name)],
    [t("Playbooks: ", "排查手册："), playbooks],
  ];
  const present = kinds.filter(([, names]) => names.length > 0);
  return bullets(
    present.map(([label, names]) => label + names.map(inlineCode).join(", ")),
    t,
  );
}

/** The revision that waits, or else the one that was agreed to. */
export const reviewCard =
  (review: Review, redactor: Pick<Redactor, "redact">): Saying =>
  (t) => {
    const { name, source, state, current, pending, changes } = review;
    const shown = pending ?? current;
    if (!shown) return name;
    const isUpdate = Boolean(pending && current);
    const changeWords = { added: t("added", "新增"), changed: t("changed", "更改"), removed: t("removed", "删除") };
    const changed = changes.map(({ path, change }) => `${changeWords[change]} ${inlineCode(path)}`);
    const ignored = shown.ignored.map(({ part, reason }) => `${inlineCode(part)} ${literal(reason)}`);
    const [command, diff] = [`/plugin enable ${name} ${shown.revision}`, inlineCode(`/plugin diff ${name}`)];
    const asks = Boolean(pending) || state !== "enabled";
    const actions: Action[] = [{ label: t("Enable", "启用"), command, style: "primary" }];
    const parts = [
      literal(shown.description),
      `${t("From ", "来源：")}${inlineCode(source)} ${shown.commit ? inlineCode(shown.commit.slice(0, 12)) : ""}`,
      ...programs(shown, isUpdate, redactor, t),
      offerings(shown, t),
      isUpdate && changed.length > 0 && `${t("**Changes:**", "**变更：**")}\n${bullets(changed, t)}`,
      ignored.length > 0 && `${t("**Ignored:**", "**已忽略：**")}\n${bullets(ignored, t)}`,
      pending && t(`${diff} shows its files.`, `发送 ${diff} 查看文件内容。`),
      asks && command.length > LONGEST_BUTTON && t("To agree, send ", "确认请发送 ") + inlineCode(command),
    ];
    return {
      text: parts.filter(Boolean).join("\n\n"),
      card: {
        title: `${`${name} ${clip(shown.version, 30)}`.trim()}: ${stateWords(review, t)}`,
        actions: asks && command.length <= LONGEST_BUTTON ? actions : undefined,
      },
    };
  };

export const catalogueWords =
  (catalogues: Catalogue[], word: string): Saying =>
  (t) => {
    if (catalogues.length === 0)
      return t(
        "There is no marketplace. Add one under [marketplaces] in the config.",
        "尚未配置插件市场，请在配置的 [marketplaces] 中添加。",
      );
    const sections = catalogues.map(({ name, problem, plugins }) => {
      const lines = plugins
        .filter((offer) => `${offer.source} ${offer.description}`.toLowerCase().includes(word.toLowerCase()))
        .map(({ source, description, unsupported }) => {
          return `${inlineCode(source)} ${literal(unsupported ? `⚠️ ${unsupported}` : clip(description, 100))}`;
        });
      const found = bullets(lines, t) || t("Nothing found.", "没有找到。");
      return `**${literal(name)}**\n${problem ? `⚠️ ${literal(problem)}` : found}`;
    });
    const hint = t(
      "`/plugin install NAME@MARKETPLACE` fetches one. `/plugin browse WORD` narrows the list.",
      "`/plugin install 名称@市场` 获取插件，`/plugin browse 关键词` 缩小范围。",
    );
    return [...sections, hint].join("\n\n");
  };
