import { useState } from "react";
import { api, body } from "../../api/client.ts";
import { useCan } from "../../api/me.ts";
import { useData } from "../../api/queries.ts";
import type { Channel } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { ChannelState } from "../../shared/channel-state.tsx";
import { FormAction } from "../../ui/actions.tsx";
import { Field } from "../../ui/fields.tsx";
import { count } from "../../ui/format.ts";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Named } from "./cells.tsx";
import { useChecks } from "./checks.tsx";
import { Deliveries, TestDelivery } from "./deliveries.tsx";
import { DisabledTables } from "./disabled.tsx";

const LastError = ({ state, lastError, lastErrorAt }: Channel) =>
  lastError && (
    <p className={`wrap-anywhere ${state === "ok" ? "text-muted" : "text-danger"}`}>
      {lastError}{" "}
      {lastErrorAt && (
        <>
          (<Time at={lastErrorAt} />)
        </>
      )}
    </p>
  );

function TestSend({ id, onSent }: { id: string; onSent(delivery: string): void }) {
  const send = (chat: string) =>
    body(api.POST("/api/channels/{id}/test", { params: { path: { id } }, body: { chat } }));
  return (
    <FormAction
      needs="admin"
      label={t("Send a test", "发送测试")}
      title={t(`Send a test message through ${id}`, `通过 ${id} 发送测试消息`)}
      run={async (value) => onSent((await send(value("chat"))).id)}
    >
      <Field
        name="chat"
        label={t("Chat", "聊天")}
        hint={t("A chat's id, or @ and a user's id.", "群聊 ID，或 @ 加用户 ID。")}
        isRequired
        autoFocus
      />
    </FormAction>
  );
}

export default function Channels() {
  const channels = useData(["channels"], () => body(api.GET("/api/channels")), ["channel", "delivery"]);
  const checks = useChecks((id) => body(api.POST("/api/channels/{id}/check", { params: { path: { id } } })));
  const [testDelivery, setTestDelivery] = useState<string>();
  const columns: Column<Channel>[] = [
    { title: t("Channel", "渠道"), cell: ({ id, type }) => <Named name={id} note={type} /> },
    { title: t("State", "状态"), cell: ({ state }) => <ChannelState of={state} /> },
    { title: t("Waiting", "待发送"), kind: "number", phone: "labelled", cell: ({ pending }) => count(pending) },
    {
      title: t("Monthly quota", "月配额"),
      kind: "number",
      phone: "labelled",
      cell: ({ quota }) => quota && `${count(quota.used)} / ${count(quota.limit)}`,
    },
    {
      title: t("Last error or check", "最近的错误或检查"),
      cell: (channel) => (
        <>
          <LastError {...channel} />
          {checks.result(channel.id)}
        </>
      ),
    },
    {
      title: t("Actions", "操作"),
      kind: "actions",
      cell: ({ id, state }) =>
        state !== "stopped" && (
          <>
            {checks.button(id)}
            <TestSend id={id} onSent={setTestDelivery} />
          </>
        ),
    },
  ];
  const empty = (
    <Empty title={t("No channel yet", "还没有渠道")}>
      {t(
        "Add a [channels.NAME] table to the config to reach your team's chat.",
        "在配置中添加 [channels.NAME]，即可接入团队的聊天平台。",
      )}
    </Empty>
  );
  return (
    <Page
      title={t("Channels", "渠道")}
      about={t("The chat platforms that Dutyroom listens and posts on.", "值班室收发消息的聊天平台。")}
    >
      {testDelivery && <TestDelivery id={testDelivery} />}
      <Panel flush>
        <Loaded query={channels}>
          {({ items }) => <Table rows={items} columns={columns} keyOf={({ id }) => id} empty={empty} />}
        </Loaded>
      </Panel>
      <DisabledTables sections={["channels"]} />
      {useCan("admin") && <Deliveries />}
    </Page>
  );
}
