import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { Budget } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Badge } from "../../ui/badge.tsx";
import { count, dollars, spentDollars } from "../../ui/format.ts";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { useAskerNames } from "./askers.ts";
import { Bar } from "./bar.tsx";

const NEARLY_SPENT = 0.8;

const shareOf = (used: number, limit: number) => (used >= limit ? 1 : used / limit);

export default function Budgets() {
  const query = useData(["budgets"], () => body(api.GET("/api/budgets")), ["model", "run"]);
  const askerName = useAskerNames();
  return (
    <Page
      title={t("Budgets", "预算")}
      about={t(
        "Today's spending against each daily limit. They start afresh at midnight UTC, and are set under [limits] and [agents] in the config.",
        "今天的花费与各项每日上限。每天 UTC 零点重新计算，可在配置的 [limits] 和 [agents] 中设置。",
      )}
    >
      <Loaded query={query}>
        {({ all, agents, askers }) => (
          <>
            <Group title={t("In all", "总计")} budgets={[all]} nameOf={() => t("Everything", "全部")} />
            <Group
              title={t("Agents", "智能体")}
              budgets={agents.toSorted((a, b) => b.tokens - a.tokens)}
              nameOf={String}
            />
            <Group
              title={t("People, keys and schedules", "人员、密钥和定时任务")}
              budgets={askers}
              nameOf={askerName}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Group({ title, budgets, nameOf }: { title: string; budgets: Budget[]; nameOf(name: string): string }) {
  return (
    <Panel flush title={title}>
      {budgets.length === 0 && <Empty title={t("Nothing has been spent today", "今天还没有花费")} />}
      <ul className="divide-y">
        {budgets.map(({ name, usd, usdLimit, tokens, tokenLimit, estimated }) => {
          const [money, words] = [shareOf(usd, usdLimit), shareOf(tokens, tokenLimit)];
          return (
            <li key={name} className="grid grid-cols-2 items-center gap-x-6 gap-y-2 px-4 py-3 md:grid-cols-3">
              <span className="font-medium wrap-anywhere max-md:col-span-2">
                {nameOf(name)} <Warning share={Math.max(money, words)} />
              </span>
              <Meter share={money} used={spentDollars(usd, estimated)} limit={dollars(usdLimit)} />
              <Meter share={words} used={count(tokens)} limit={`${count(tokenLimit)} tokens`} />
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}

function Warning({ share }: { share: number }) {
  if (share >= 1) return <Badge tone="danger">{t("Spent", "已用完")}</Badge>;
  return share >= NEARLY_SPENT && <Badge tone="warning">{t("Nearly spent", "即将用完")}</Badge>;
}

const Meter = ({ share, used, limit }: { share: number; used: string; limit: string }) => (
  <span className="space-y-1 text-xs tabular-nums">
    <span className="block">
      <span className="text-sm">{used}</span> <span className="text-muted">/ {limit}</span>
    </span>
    <Bar share={share} fill={share >= 1 ? "bg-danger" : share >= NEARLY_SPENT ? "bg-warning" : undefined} />
  </span>
);
