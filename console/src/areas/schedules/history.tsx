import { Link } from "react-router";
import { api, body } from "../../api/client.ts";
import { useCan } from "../../api/me.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Action } from "../../ui/actions.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Sheet } from "../../ui/dialog.tsx";
import { useFilter } from "../../ui/filters.tsx";
import { count, dateTime, duration, spentDollars } from "../../ui/format.ts";
import { Facts, Panel } from "../../ui/layout.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { Empty } from "../../ui/states.tsx";
import { PagedTable } from "../../ui/table.tsx";
import { byId, type Run, type Schedule } from "./queries.ts";
import { DeliveryState, RunState } from "./words.tsx";

const costOf = ({ costUsd, costEstimated }: Run) =>
  costUsd === null ? t("Unknown", "未知") : spentDollars(costUsd, costEstimated);

export function History({ schedule: { id, name, timezone } }: { schedule: Schedule }) {
  const [chosen, choose] = useFilter("run");
  const list = useList(
    ["schedule-runs", id],
    (cursor) =>
      body(
        api.GET("/api/schedules/{id}/runs", {
          params: { path: { id }, query: { limit: 25, cursor } },
        }),
      ),
    ["schedule", "delivery"],
  );
  const run = list.data?.find((one) => one.id === chosen);
  return (
    <Panel
      flush
      title={t("History", "运行历史")}
      actions={
        <Link to={`/schedules/reports?${new URLSearchParams({ name })}`} className="link py-2">
          {t("Past reports", "历史报告")}
        </Link>
      }
    >
      <PagedTable
        list={list}
        keyOf={(one) => one.id}
        linkOf={(one) => `?run=${one.id}`}
        columns={[
          {
            title: t(`Due (${timezone})`, `计划时间（${timezone}）`),
            cell: (one) => <Due run={one} timezone={timezone} />,
          },
          { title: t("Run", "运行"), phone: "labelled", cell: ({ state }) => <RunState of={state} /> },
          { title: t("Delivery", "投递"), phone: "labelled", cell: ({ delivery }) => <DeliveryState of={delivery} /> },
          {
            title: t("Took", "耗时"),
            kind: "number",
            phone: "hidden",
            cell: ({ durationMs }) => durationMs !== null && duration(durationMs),
          },
          { title: t("Tokens", "Token 数"), kind: "number", phone: "hidden", cell: ({ tokens }) => count(tokens) },
          { title: t("Cost", "费用"), kind: "number", phone: "hidden", cell: costOf },
        ]}
        empty={<Empty title={t("It has not run yet", "还没有运行过")} />}
      />
      {run && (
        <Sheet wide isOpen title={`${name} · ${dateTime(run.dueAt, timezone)}`} onOpenChange={() => choose("")}>
          {(close) => <RunDetails run={run} close={close} />}
        </Sheet>
      )}
    </Panel>
  );
}

const Due = ({ run: { dueAt, late, askedBy }, timezone }: { run: Run; timezone: string }) => (
  <span className="flex flex-wrap items-center gap-x-2">
    {dateTime(dueAt, timezone)}
    {late && <Badge tone="warning">{t("Late", "延迟")}</Badge>}
    {askedBy && <span className="font-normal text-muted">{t(`run by ${askedBy}`, `由 ${askedBy} 手动运行`)}</span>}
  </span>
);

function RunDetails({ run, close }: { run: Run; close(): void }) {
  const { id, state, durationMs, tokens, error, output, deliveries, sessionId } = run;
  return (
    <>
      <Facts
        items={[
          [t("Run", "运行"), <RunState key="state" of={state} />],
          [t("Error", "错误"), error],
          [t("Took", "耗时"), durationMs !== null && duration(durationMs)],
          [t("Tokens", "Token 数"), count(tokens)],
          [t("Cost", "费用"), costOf(run)],
          [
            t("Delivery", "投递"),
            deliveries.length > 0 ? (
              <Deliveries key="deliveries" of={deliveries} />
            ) : (
              <DeliveryState key="none" of="none" />
            ),
          ],
        ]}
      />
      {output && (
        <div className="rounded-md border p-3">
          <Markdown>{output}</Markdown>
        </div>
      )}
      <div className="flex flex-wrap justify-end gap-2">
        {state === "succeeded" && (
          <Link to={`/schedules/reports/${id}`} className={buttonClass()}>
            {t("Open the report", "打开报告")}
          </Link>
        )}
        {useCan("admin") && sessionId && (
          <Link to={`/sessions/${sessionId}`} className={buttonClass()}>
            {t("Replay its steps", "回放步骤")}
          </Link>
        )}
        <Button onPress={close}>{t("Close", "关闭")}</Button>
      </div>
    </>
  );
}

const Deliveries = ({ of }: { of: Run["deliveries"] }) => (
  <ul className="space-y-1.5">
    {of.map(({ id, to, state, error }) => (
      <li key={id} className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <DeliveryState of={state} />
        {to}
        {state !== "sent" && error && <span className="text-muted">{error}</span>}
        {(state === "failed" || state === "unknown") && (
          <Action
            needs="admin"
            label={t("Send again", "重新发送")}
            run={() => api.POST("/api/deliveries/{id}/retry", byId(id))}
          />
        )}
      </li>
    ))}
  </ul>
);
