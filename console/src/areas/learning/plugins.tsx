import { useQuery } from "@tanstack/react-query";
import { Plus, RefreshCw } from "lucide-react";
import { useNavigate } from "react-router";
import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { Marketplace, Plugin } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Action, FormAction } from "../../ui/actions.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Field } from "../../ui/fields.tsx";
import { Filters, SearchFilter, useSearch } from "../../ui/filters.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Failure, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { PluginState, pluginPath } from "./plugin-state.tsx";

type Offer = Marketplace["plugins"][number];

const Blurb = ({ text }: { text?: string }) => <p className="line-clamp-2 text-muted wrap-anywhere">{text}</p>;

/** Fetches a plugin, and leads to its review. */
function useInstall() {
  const navigate = useNavigate();
  return async (source: string) =>
    navigate(pluginPath((await body(api.POST("/api/plugins", { body: { source } }))).name));
}

function Offers({ marketplace, installed }: { marketplace: Marketplace; installed: Plugin[] }) {
  const install = useInstall();
  const fits = useSearch();
  function action({ name, source, unsupported }: Offer) {
    if (installed.some((plugin) => plugin.name === name)) return <Badge>{t("Installed", "已安装")}</Badge>;
    return !unsupported && <Action needs="admin" label={t("Install", "安装")} run={() => install(source)} />;
  }
  const columns: Column<Offer>[] = [
    {
      title: t("Plugin", "插件"),
      cell: ({ name }) => <span className="font-medium md:whitespace-nowrap">{name}</span>,
    },
    { title: t("Version", "版本"), phone: "hidden", cell: ({ version }) => version },
    {
      title: t("What it is for", "用途"),
      cell: ({ description, unsupported }) => (
        <>
          <Blurb text={description} />
          {unsupported && <p className="text-warning">{unsupported}</p>}
        </>
      ),
    },
    { title: t("Actions", "操作"), kind: "actions", cell: action },
  ];
  const { name, source, problem, plugins } = marketplace;
  const empty = problem ? (
    <Failure error={new Error(problem)} />
  ) : (
    <Empty title={t("No plugin matches", "没有匹配的插件")} />
  );
  return (
    <Panel flush title={name} actions={<span className="min-w-0 truncate text-xs text-muted">{source}</span>}>
      <Table rows={plugins.filter(fits)} columns={columns} keyOf={({ source }) => source} empty={empty} />
    </Panel>
  );
}

function Marketplaces({ installed }: { installed: Plugin[] }) {
  // Each reading fetches git repositories, so it is repeated only when asked.
  const query = useQuery({
    queryKey: ["marketplaces"],
    queryFn: () => body(api.GET("/api/marketplaces")),
    staleTime: "static",
    refetchInterval: false,
  });
  if (query.data?.items.length === 0) {
    return (
      <Panel flush>
        <Empty title={t("No marketplace yet", "还没有插件市场")}>
          {t(
            "Add a [marketplaces.NAME] table to the config to browse one here.",
            "在配置中添加 [marketplaces.NAME]，即可在此浏览。",
          )}
        </Empty>
      </Panel>
    );
  }
  return (
    <>
      <Filters>
        <SearchFilter label={t("Search the marketplaces", "搜索插件市场")} />
        <Button icon={RefreshCw} isPending={query.isFetching} onPress={() => query.refetch()}>
          {t("Refresh", "刷新")}
        </Button>
      </Filters>
      <Loaded query={query}>
        {({ items }) => items.map((one) => <Offers key={one.name} marketplace={one} installed={installed} />)}
      </Loaded>
    </>
  );
}

export default function Plugins() {
  const plugins = useData(["plugins"], () => body(api.GET("/api/plugins")), ["plugin"]);
  const install = useInstall();
  const columns: Column<Plugin>[] = [
    { title: t("Plugin", "插件"), cell: ({ name }) => <span className="md:whitespace-nowrap">{name}</span> },
    { title: t("State", "状态"), cell: (plugin) => <PluginState {...plugin} /> },
    { title: t("Version", "版本"), cell: ({ current, pending }) => (current ?? pending)?.version },
    {
      title: t("What it is for", "用途"),
      cell: ({ current, pending }) => <Blurb text={(current ?? pending)?.description} />,
    },
  ];
  const fromSource = (
    <FormAction
      needs="admin"
      icon={Plus}
      label={t("Install from a source", "从来源安装")}
      title={t("Fetch a plugin for review", "获取插件以供审核")}
      run={(value) => install(value("source"))}
    >
      <Field
        name="source"
        label={t("Source", "来源")}
        hint={t(
          "A git URL, a folder's full path on the server, or NAME@MARKETPLACE.",
          "git 地址、服务器上文件夹的完整路径，或 名称@市场。",
        )}
        isRequired
        autoFocus
        mono
      />
    </FormAction>
  );
  return (
    <Page
      title={t("Plugins", "插件")}
      about={t(
        "Installing only fetches a plugin. Nothing of it runs until you have read it and agreed.",
        "安装只是获取插件。在你审阅并同意之前，它不会运行任何内容。",
      )}
      actions={fromSource}
    >
      <Panel flush title={t("Installed", "已安装")}>
        <Loaded query={plugins}>
          {({ items }) => (
            <Table
              rows={items}
              columns={columns}
              keyOf={({ name }) => name}
              linkOf={({ name }) => pluginPath(name)}
              empty={<Empty title={t("No plugin is installed", "还没有安装插件")} />}
            />
          )}
        </Loaded>
      </Panel>
      <Marketplaces installed={plugins.data?.items ?? []} />
    </Page>
  );
}
