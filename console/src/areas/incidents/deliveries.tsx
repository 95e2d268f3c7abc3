import { api, body, type Item } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { startOf } from "../../shared/start-of.ts";
import { Action } from "../../ui/actions.tsx";
import { badgesFor } from "../../ui/badge.tsx";
import { SelectFilter, useFilter } from "../../ui/filters.tsx";
import { dateTime } from "../../ui/format.ts";
import { Code, Facts, Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { Paged } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Disclosure } from "./disclosure.tsx";

type Delivery = Item<"/api/alert-deliveries">;

const LONGEST_SHOWN = 20_000;

const State = badgesFor<Delivery["state"]>({
  pending: ["warning", "Waiting", "等待处理"],
  handled: ["success", "Handled", "已处理"],
  unreadable: ["danger", "Unreadable", "无法解析"],
  failed: ["danger", "Failed", "处理失败"],
});

function laidOut({ state, content }: Delivery): string {
  if (content.length > LONGEST_SHOWN) {
    return `${startOf(content, LONGEST_SHOWN)}\n${t("… GET /api/alert-deliveries has the rest.", "… 完整内容见 GET /api/alert-deliveries。")}`;
  }
  try {
    // What could not be read is shown as it came, since its form may be the fault.
    return state === "unreadable" ? content : JSON.stringify(JSON.parse(content), null, 2);
  } catch {
    return content;
  }
}

function Row({ delivery }: { delivery: Delivery }) {
  const { id, source, state, error, alertCount, receivedAt, traceId } = delivery;
  const summary = (
    <>
      <span className="font-medium">{source}</span>
      <State of={state} />
      <span className="min-w-0 flex-1 truncate text-muted">
        {error ?? t(alertCount === 1 ? "1 alert" : `${alertCount} alerts`, `${alertCount} 条告警`)}
      </span>
      <Time at={receivedAt} />
    </>
  );
  return (
    <Disclosure summary={summary}>
      <Facts
        items={[
          [t("Problem", "问题"), error],
          [t("Received", "接收时间"), dateTime(receivedAt)],
          [t("Trace id", "追踪 ID"), traceId],
        ]}
      />
      {state === "failed" && (
        <Action
          needs="operator"
          label={t("Replay", "重放")}
          done={t("It is being handled again.", "已重新处理。")}
          run={() => api.POST("/api/alert-deliveries/{id}/replay", { params: { path: { id } } })}
        />
      )}
      <Code>{laidOut(delivery)}</Code>
    </Disclosure>
  );
}

export default function Deliveries() {
  const state = (useFilter("state")[0] || undefined) as Delivery["state"] | undefined;
  const list = useList(
    ["alert-deliveries", state],
    (cursor) => body(api.GET("/api/alert-deliveries", { params: { query: { state, cursor, limit: 25 } } })),
    ["incident"],
  );
  const filter = (
    <SelectFilter
      name="state"
      label={t("State", "状态")}
      options={[
        ["", t("Could not be used", "无法使用")],
        ["handled", t("Handled", "已处理")],
        ["pending", t("Waiting", "等待处理")],
      ]}
    />
  );
  return (
    <Page
      title={t("Raw deliveries", "原始推送")}
      about={t("What the alert sources sent, with secrets masked.", "告警源发来的内容，密钥已脱敏。")}
      actions={filter}
    >
      <Panel flush>
        <Paged list={list}>
          {(rows) =>
            rows.length > 0 ? (
              rows.map((delivery) => <Row key={delivery.id} delivery={delivery} />)
            ) : (
              <Empty
                title={
                  state
                    ? t("No delivery is in this state.", "没有处于此状态的推送。")
                    : t("No delivery was lost.", "没有无法使用的推送。")
                }
              />
            )
          }
        </Paged>
      </Panel>
    </Page>
  );
}
