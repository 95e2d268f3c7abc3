import { api, body } from "../../api/client.ts";
import { useCan } from "../../api/me.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { TeamSwitch, teamToAsk, useTeam } from "../../shared/team-switch.tsx";
import { count, spentDollars } from "../../ui/format.ts";
import { Page, Stats } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Checklist } from "./checklist.tsx";
import { Channels, LiveIncidents, OnCall, type Summary, WaitingApprovals } from "./panels.tsx";

function figuresOf({
  liveIncidentCount,
  otherTeamsIncidentCount: others,
  waitingApprovals,
  channels,
  spentToday,
}: Summary) {
  const working = channels.filter(({ state }) => state === "ok").length;
  return [
    {
      label: t("Open incidents", "未解决的故障"),
      value: count(liveIncidentCount),
      note: others ? t(`${count(others)} more in other teams`, `其他团队另有 ${count(others)} 个`) : undefined,
    },
    waitingApprovals !== null && { label: t("Waiting approvals", "待审批"), value: count(waitingApprovals) },
    {
      label: t("Channels working", "正常的渠道"),
      value: channels.length > 0 ? `${working} / ${channels.length}` : "–",
    },
    spentToday && {
      label: t("Spent today", "今日花费"),
      value: spentDollars(spentToday.usd, spentToday.estimated),
      note: t(`${count(spentToday.tokens)} tokens`, `${count(spentToday.tokens)} 个 token`),
    },
  ].flatMap((figure) => figure || []);
}

export default function Overview() {
  const isAdmin = useCan("admin");
  const team = useTeam();
  const overview = useData(
    ["overview", "of", team],
    async () => body(api.GET("/api/overview", { params: { query: { team: await teamToAsk(team) } } })),
    ["incident", "alert", "approval", "channel", "run"],
  );
  return (
    <Page title={t("Overview", "概览")} actions={<TeamSwitch />}>
      <Loaded query={overview}>
        {(summary) => {
          const checklist = isAdmin && <Checklist setup={summary.setup} />;
          // Once there is an incident, nothing may push it down the page.
          const isQuiet = summary.liveIncidentCount === 0 && !summary.waitingApprovals;
          return (
            <>
              <Stats items={figuresOf(summary)} />
              <div className="grid items-start gap-4 lg:grid-cols-3">
                <div className="flex min-w-0 flex-col gap-4 lg:col-span-2">
                  {isQuiet && checklist}
                  <LiveIncidents {...summary} />
                  {Boolean(summary.waitingApprovals) && <WaitingApprovals />}
                </div>
                <div className="flex min-w-0 flex-col gap-4">
                  <OnCall {...summary} />
                  <Channels {...summary} />
                  {!isQuiet && checklist}
                </div>
              </div>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
