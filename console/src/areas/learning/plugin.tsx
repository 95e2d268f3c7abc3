import { useNavigate, useParams } from "react-router";
import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { Plugin, PluginRevision } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Action, FormAction } from "../../ui/actions.tsx";
import { SelectFilter, useFilter } from "../../ui/filters.tsx";
import { Facts, Page, Panel } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { toast } from "../../ui/toast.tsx";
import { Patch } from "./differences.tsx";
import { PluginState } from "./plugin-state.tsx";
import { Contents, Programs } from "./revision.tsx";

function Upkeep({ name, state }: Plugin) {
  const navigate = useNavigate();
  const params = { path: { name } };
  async function update() {
    const { pending } = await body(api.POST("/api/plugins/{name}/update", { params, body: {} }));
    toast(
      pending ? t("A revision waits for your review.", "有一个版本等待你审核。") : t("It is up to date.", "已是最新。"),
    );
  }
  async function remove() {
    await api.DELETE("/api/plugins/{name}", { params });
    await navigate("/learning/plugins");
  }
  return (
    <>
      <Action needs="admin" label={t("Check for an update", "检查更新")} run={update} />
      {state === "enabled" && (
        <Action
          needs="admin"
          label={t("Disable", "停用")}
          run={() => api.POST("/api/plugins/{name}/disable", { params })}
        />
      )}
      <FormAction
        needs="admin"
        look="danger"
        label={t("Remove", "移除")}
        title={t(`Remove ${name}?`, `移除 ${name}？`)}
        run={remove}
      >
        <p>{t("Its files and all that it brings are removed.", "它的文件和带来的所有内容都将被移除。")}</p>
      </FormAction>
    </>
  );
}

function Agree({ name, shown }: { name: string; shown: PluginRevision }) {
  const { revision } = shown;
  return (
    <FormAction
      // A revision that arrives meanwhile closes the dialog, and is not agreed to in its place.
      key={revision}
      needs="admin"
      look="primary"
      wide
      label={t("Agree and enable", "同意并启用")}
      title={t(`Enable ${name} at revision ${revision}?`, `启用 ${name} 的修订 ${revision}？`)}
      run={() => api.POST("/api/plugins/{name}/enable", { params: { path: { name } }, body: { revision } })}
    >
      <Programs {...shown} />
    </FormAction>
  );
}

function Files({ name, current, pending }: Plugin) {
  const load = () => body(api.GET("/api/plugins/{name}/diff", { params: { path: { name } } }));
  const changes = useData(["plugin-diff", name, current?.revision, pending?.revision], load);
  return (
    <Panel flush title={current ? t("What changes in its files", "文件的变化") : t("All its files", "全部文件")}>
      <Loaded query={changes}>{({ diff }) => <Patch diff={diff} />}</Loaded>
    </Panel>
  );
}

function Review({ plugin }: { plugin: Plugin }) {
  const { name, state, source, current, pending, agreedBy, agreedAt } = plugin;
  const [which] = useFilter("revision");
  const shown = (which === "agreed" && current) || pending || current;
  if (!shown) return null;
  const isInForce = state === "enabled" && shown === current;
  const agreement = shown === current && agreedAt && (
    <>
      {agreedBy} · <Time at={agreedAt} />
    </>
  );
  const choice = current && pending && (
    <SelectFilter
      name="revision"
      label={t("Revision", "修订")}
      options={[
        ["", t("The update", "待审核的更新")],
        ["agreed", t("The agreed one", "已同意的修订")],
      ]}
    />
  );
  return (
    <>
      <div className="grid items-start gap-4 lg:grid-cols-[3fr_2fr]">
        <Panel
          title={isInForce ? t("What it runs", "它运行的内容") : t("What it would run", "它将运行的内容")}
          actions={!isInForce && <Agree name={name} shown={shown} />}
        >
          <Programs {...shown} />
        </Panel>
        <Panel title={t("Revision", "修订")} actions={choice}>
          <Facts
            items={[
              [t("Version", "版本"), shown.version],
              [t("Source", "来源"), source],
              [t("Digest", "摘要"), shown.revision],
              [t("Commit", "提交"), shown.commit],
              [t("Fetched", "获取于"), <Time key="fetched" at={shown.fetchedAt} />],
              [t("Agreed by", "同意人"), agreement],
            ]}
          />
        </Panel>
      </div>
      <Panel title={t("What else it brings", "它带来的其他内容")}>
        <Contents {...shown} />
      </Panel>
      {shown === pending && <Files {...plugin} />}
    </>
  );
}

export default function PluginPage() {
  const { name = "" } = useParams();
  const load = () => body(api.GET("/api/plugins/{name}", { params: { path: { name } } }));
  const query = useData(["plugin", name], load, ["plugin"]);
  const plugin = query.data;
  const about = plugin && (
    <>
      <PluginState {...plugin} />
      <span className="wrap-anywhere">{(plugin.pending ?? plugin.current)?.description}</span>
    </>
  );
  return (
    <Page
      title={name}
      about={about}
      actions={plugin && <Upkeep {...plugin} />}
      back={{ to: "/learning/plugins", label: t("Plugins", "插件") }}
    >
      <Loaded query={query}>{(loaded) => <Review plugin={loaded} />}</Loaded>
    </Page>
  );
}
