import type { Plugin } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Badge, badgesFor } from "../../ui/badge.tsx";

const State = badgesFor<Plugin["state"]>({
  waiting: ["warning", "To review", "待审核"],
  enabled: ["success", "Enabled", "已启用"],
  disabled: ["neutral", "Disabled", "已停用"],
});

export const PluginState = ({ state, current, pending }: Plugin) => (
  <span className="inline-flex gap-1.5">
    <State of={state} />
    {current && pending && <Badge tone="warning">{t("Update to review", "更新待审核")}</Badge>}
  </span>
);

export const pluginPath = (name: string) => `/learning/plugins/${encodeURIComponent(name)}`;
