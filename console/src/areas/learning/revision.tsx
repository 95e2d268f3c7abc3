import type { PluginRevision } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Badge } from "../../ui/badge.tsx";
import { Code, Facts } from "../../ui/layout.tsx";
import { unmasked } from "./differences.tsx";

/** Every command line and address, in full. */
export function Programs({ hooks, mcpServers }: PluginRevision) {
  const programs = [
    ...hooks.map(({ event, matcher, ...program }) => {
      const occasion = matcher ? `${event} (${matcher})` : event;
      return { ...program, title: t(`Hook on ${occasion}`, `钩子：${occasion}`) };
    }),
    ...mcpServers.map(({ name, ...program }) => ({
      ...program,
      title: t(`MCP server ${name}`, `MCP 服务器：${name}`),
    })),
  ].map((program, position) => ({ ...program, position }));
  if (programs.length === 0) return <p>{t("It has no hook and no MCP server.", "它没有钩子，也没有 MCP 服务器。")}</p>;
  return (
    <>
      <p className="text-warning">
        {t("Commands run as Dutyroom's user, outside the sandbox.", "命令以值班室的系统用户身份运行，不在沙箱内。")}
      </p>
      {programs.map(({ title, runs, isNew, position }) => (
        <div key={position} className="space-y-1">
          <p className="font-medium wrap-anywhere">
            {title} {isNew && <Badge tone="warning">{t("New", "新增")}</Badge>}
          </p>
          <Code>{unmasked(runs)}</Code>
        </div>
      ))}
    </>
  );
}

const listed = (parts: { name: string; description?: string }[]) =>
  parts.length > 0 &&
  parts.map(({ name, description }) => (
    <p key={name}>
      {name} <span className="text-muted">{description}</span>
    </p>
  ));

export function Contents({ skills, commands, agents, playbooks, ignored }: PluginRevision) {
  const items = [
    [t("Skills", "技能"), listed(skills)],
    [t("Commands", "命令"), listed(commands)],
    [t("Agents", "智能体"), listed(agents)],
    [t("Playbooks", "排查手册"), listed(playbooks.map((name) => ({ name })))],
    [t("Ignored", "已忽略"), listed(ignored.map(({ part, reason }) => ({ name: part, description: reason })))],
  ] satisfies [string, unknown][];
  return items.some(([, parts]) => parts) ? <Facts items={items} /> : <p>{t("Nothing else.", "没有其他内容。")}</p>;
}
