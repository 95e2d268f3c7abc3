import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { Tool } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Filters, SearchFilter, SelectFilter, useFilter, useSearch } from "../../ui/filters.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { DisabledTables } from "./disabled.tsx";
import { Effect, useToolbox } from "./toolbox.ts";

function AgentFilter() {
  const agents = useData(["agents"], () => body(api.GET("/api/agents"))).data?.items ?? [];
  if (agents.length < 2) return null;
  return (
    <SelectFilter
      name="agent"
      label={t("Agent", "智能体")}
      options={agents.map(({ name, isDefault }) => [isDefault ? "" : name, t(`Agent: ${name}`, `智能体：${name}`)])}
    />
  );
}

export default function Tools() {
  const { tools, search } = useToolbox();
  const isFound = useSearch();
  const [wanted] = useFilter("effect");
  const fits = (tool: Tool) => (!wanted || tool.effect === wanted) && isFound(tool);
  const columns: Column<Tool>[] = [
    { title: t("Tool", "工具"), cell: ({ name }) => <code className="text-xs md:whitespace-nowrap">{name}</code> },
    { title: t("Effect", "影响"), cell: ({ effect }) => <Effect of={effect} /> },
    {
      title: t("What it does", "用途"),
      cell: ({ description }) => <p className="line-clamp-2 text-muted wrap-anywhere">{description}</p>,
    },
  ];
  return (
    <Page
      title={t("Tools", "工具")}
      about={t("What the assistant can run. Open one to try it.", "助手可以运行的工具，点开即可试用。")}
    >
      <DisabledTables sections={["tools", "mcp_servers", "apis", "profiles"]} />
      <Filters>
        <SearchFilter label={t("Search tools", "搜索工具")} />
        <SelectFilter
          name="effect"
          label={t("Effect", "影响")}
          options={[
            ["", t("Reads and writes", "只读和写入")],
            ["read", t("Reads", "只读")],
            ["write", t("Writes", "写入")],
          ]}
        />
        <AgentFilter />
      </Filters>
      <Panel flush>
        <Loaded query={tools}>
          {({ items }) => (
            <Table
              rows={items.filter(fits)}
              columns={columns}
              keyOf={({ name }) => name}
              linkOf={({ name }) => `/settings/tools/${encodeURIComponent(name)}${search}`}
              empty={<Empty title={t("No tool matches", "没有匹配的工具")} />}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
