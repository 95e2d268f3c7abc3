import { api, body } from "../../api/client.ts";
import { useData, useList } from "../../api/queries.ts";
import type { Delivery } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Action, FormAction } from "../../ui/actions.tsx";
import { badgesFor } from "../../ui/badge.tsx";
import { SelectFilter, useFilter } from "../../ui/filters.tsx";
import { Panel } from "../../ui/layout.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { chatName } from "./cells.tsx";

const State = badgesFor<Delivery["state"]>({
  pending: ["warning", "Sending", "发送中"],
  sent: ["success", "Delivered", "已送达"],
  failed: ["danger", "Failed", "失败"],
  unknown: ["warning", "May have arrived", "可能已送达"],
});

export function TestDelivery({ id }: { id: string }) {
  const load = () => body(api.GET("/api/deliveries/{id}", { params: { path: { id } } }));
  const delivery = useData(["delivery", id], load, ["delivery", "channel"]);
  return (
    <Panel>
      <Loaded query={delivery}>
        {({ to, state, error }) => (
          <p role="status" className="wrap-anywhere">
            {t(`Test message to ${chatName(to)}`, `发往 ${chatName(to)} 的测试消息`)} <State of={state} />{" "}
            {state !== "sent" && error}
          </p>
        )}
      </Loaded>
    </Panel>
  );
}

function Retry({ id, state }: Delivery) {
  const action = {
    needs: "admin",
    label: t("Send again", "重新发送"),
    done: t("It is back in the queue.", "已重新排队。"),
    run: () => api.POST("/api/deliveries/{id}/retry", { params: { path: { id } } }),
  } as const;
  if (state !== "unknown") return state === "failed" && <Action {...action} />;
  return (
    <FormAction {...action} title={t("Send it again?", "要重新发送吗？")}>
      <p>
        {t("The platform gave no clear answer, so people may see it twice.", "平台没有明确答复，对方可能会收到两次。")}
      </p>
    </FormAction>
  );
}

const Message = ({ to, card, text, image }: Delivery) => (
  <details>
    <summary className="cursor-pointer py-1">
      <span className="font-medium">{chatName(to)}</span>{" "}
      <span className="text-muted">{card?.title ?? image?.alt}</span>
    </summary>
    <Markdown>{text}</Markdown>
  </details>
);

export function Deliveries() {
  const state = useFilter("deliveries")[0] === "pending" ? "pending" : undefined;
  const list = useList(
    ["deliveries", state],
    (cursor) => body(api.GET("/api/deliveries", { params: { query: { state, cursor, limit: 25 } } })),
    ["delivery", "channel"],
  );
  const columns: Column<Delivery>[] = [
    { title: t("Message to", "收件方"), cell: (delivery) => <Message {...delivery} /> },
    { title: t("State", "状态"), cell: ({ state }) => <State of={state} /> },
    { title: t("Tries", "尝试次数"), kind: "number", phone: "labelled", cell: ({ attempts }) => attempts },
    { title: t("Queued", "入队时间"), cell: ({ createdAt }) => <Time at={createdAt} /> },
    { title: t("Reason", "原因"), cell: ({ error }) => error && <p className="wrap-anywhere">{error}</p> },
    { title: t("Actions", "操作"), kind: "actions", cell: (delivery) => <Retry {...delivery} /> },
  ];
  const filter = (
    <SelectFilter
      name="deliveries"
      label={t("Which messages", "消息范围")}
      options={[
        ["", t("Given up on", "已放弃")],
        ["pending", t("Still trying", "仍在尝试")],
      ]}
    />
  );
  const nothing = state
    ? t("Nothing is waiting", "没有待发送的消息")
    : t("No delivery has failed", "没有投递失败的消息");
  return (
    <Panel flush title={t("Undelivered", "未送达的消息")} actions={filter}>
      <PagedTable list={list} columns={columns} keyOf={({ id }) => id} empty={<Empty title={nothing} />} />
    </Panel>
  );
}
