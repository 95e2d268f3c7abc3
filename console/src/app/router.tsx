import { createBrowserRouter, Link, type RouteObject, useRouteError } from "react-router";
import { roleName, useCan } from "../api/me.ts";
import type { View } from "../areas/area.ts";
import { t } from "../preferences.ts";
import { Page, Panel } from "../ui/layout.tsx";
import { Empty, Failure, Loading } from "../ui/states.tsx";
import { GROUPS } from "./navigation.ts";
import { Shell } from "./shell.tsx";

const DeadEnd = ({ title, why }: { title: string; why: string }) => (
  <Page title={title}>
    <Panel flush>
      <Empty title={why}>
        <Link to="/" className="link">
          {t("Go to the overview", "返回概览")}
        </Link>
      </Empty>
    </Panel>
  </Page>
);

const NotFound = () => (
  <DeadEnd
    title={t("Not found", "页面不存在")}
    why={t("There is no page at this address.", "此地址没有对应的页面。")}
  />
);

/** After an upgrade the old page's scripts are gone, so loading it afresh is the usual remedy. */
function Broken() {
  const error = useRouteError();
  return (
    <Page title={t("This page could not be shown", "无法显示此页面")}>
      <Failure error={error instanceof Error ? error : new Error(String(error))} retry={() => location.reload()} />
    </Page>
  );
}

const routeOf = ({ path, needs = "viewer", load }: View): RouteObject => ({
  path,
  async lazy() {
    const { default: Content } = await load();
    function Guarded() {
      if (useCan(needs)) return <Content />;
      const why = t(
        `This page needs the ${needs} role. An admin can grant it.`,
        `此页面需要${roleName(needs)}角色，可请管理员授予。`,
      );
      return <DeadEnd title={t("No access", "无权访问")} why={why} />;
    }
    return { Component: Guarded };
  },
});

const views = GROUPS.flatMap(({ areas }) => areas).flatMap(({ views }) => views);

export const router = createBrowserRouter([
  {
    Component: Shell,
    children: [
      {
        ErrorBoundary: Broken,
        HydrateFallback: Loading,
        children: [...views.map(routeOf), { path: "*", Component: NotFound }],
      },
    ],
  },
]);
