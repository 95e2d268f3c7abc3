import { Copy, Plus } from "lucide-react";
import { useState } from "react";
import { api, body } from "../../api/client.ts";
import { type Role, useMe } from "../../api/me.ts";
import { useList } from "../../api/queries.ts";
import type { ApiKey } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Action, FormAction } from "../../ui/actions.tsx";
import { badgesFor } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Field, Select } from "../../ui/fields.tsx";
import { count } from "../../ui/format.ts";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Named } from "./cells.tsx";
import { RoleBadge, roleOptions } from "./roles.ts";

const DAY_MS = 86_400_000;
const LIFETIMES_IN_DAYS = [1, 7, 30, 90, 365];

const State = badgesFor({
  valid: ["success", "Valid", "有效"],
  expired: ["neutral", "Expired", "已过期"],
  revoked: ["neutral", "Revoked", "已吊销"],
});

function stateOf({ revokedAt, expiresAt }: ApiKey) {
  if (revokedAt) return "revoked";
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? "expired" : "valid";
}

interface Made {
  name: string;
  key: string;
}

function NewKey({ onMade }: { onMade(made: Made): void }) {
  async function make(value: (name: string) => string) {
    const [name, days, rate] = [value("name"), Number(value("days")), value("rate")];
    const wanted = {
      name,
      role: value("role") as Exclude<Role, "none">,
      expiresAt: days ? new Date(Date.now() + days * DAY_MS).toISOString() : undefined,
      requestsPerMinute: rate ? Number(rate) : undefined,
    };
    onMade({ name, key: (await body(api.POST("/api/keys", { body: wanted }))).key });
  }
  const lifetimes = LIFETIMES_IN_DAYS.map((days): [string, string] => [
    String(days),
    t(days === 1 ? "In a day" : `In ${days} days`, `${days} 天后`),
  ]);
  const label = t("Make a key", "新建密钥");
  return (
    <FormAction needs="admin" look="primary" icon={Plus} label={label} title={label} run={make}>
      <Field
        name="name"
        label={t("Name", "名称")}
        hint={t("The audit log shows it for all that the key does.", "该密钥的所有操作都以此名称记入审计日志。")}
        maxLength={100}
        isRequired
        autoFocus
      />
      <Select name="role" label={t("Role", "角色")} options={roleOptions()} />
      <Select
        name="days"
        label={t("Expires", "到期")}
        defaultValue="90"
        options={[...lifetimes, ["", t("Never", "永不")]]}
      />
      <Field
        name="rate"
        label={t("Requests a minute", "每分钟请求数")}
        hint={t("A whole number. Leave it empty for the default.", "整数，留空则使用默认值。")}
        inputMode="numeric"
        pattern="[1-9][0-9]*"
      />
    </FormAction>
  );
}

/** On the page rather than in the dialog, where a stray tap outside would lose it. */
const ShownOnce = ({ made, hide }: { made: Made; hide(): void }) => (
  <Panel title={t("Copy this key now", "请立即复制此密钥")}>
    <Field
      label={t(`The key for ${made.name}`, `${made.name} 的密钥`)}
      hint={t("Dutyroom keeps only its hash, so it cannot be shown again.", "值班室只保存其哈希值，之后无法再次显示。")}
      value={made.key}
      onFocus={({ target }) => target.select()}
      isReadOnly
      autoFocus
      mono
    />
    <div className="flex gap-2">
      {/* Browsers offer the clipboard only over HTTPS or on localhost. */}
      {isSecureContext && (
        <Action
          needs="admin"
          look="primary"
          icon={Copy}
          label={t("Copy", "复制")}
          done={t("Copied.", "已复制。")}
          run={() => navigator.clipboard.writeText(made.key)}
        />
      )}
      <Button onPress={hide}>{t("I have stored it", "我已保存")}</Button>
    </div>
  </Panel>
);

const Revoke = ({ id, name, isOwn }: ApiKey & { isOwn: boolean }) => (
  <FormAction
    needs="admin"
    look="danger"
    label={t("Revoke", "吊销")}
    title={t(`Revoke the key ${name}?`, `吊销密钥 ${name}？`)}
    done={t("The key is revoked.", "密钥已吊销。")}
    run={() => api.DELETE("/api/keys/{id}", { params: { path: { id } } })}
  >
    <p>
      {t(
        "Whatever uses it stops working at once. This cannot be undone.",
        "使用它的程序会立即失去访问权限，且无法撤销。",
      )}
    </p>
    {isOwn && (
      <p className="font-medium text-danger">
        {t(
          "You are signed in with this key. Have another admin key first.",
          "你正是用此密钥登录的，请先备好另一个管理员密钥。",
        )}
      </p>
    )}
  </FormAction>
);

export default function Keys() {
  const list = useList(["keys"], (cursor) => body(api.GET("/api/keys", { params: { query: { cursor } } })));
  const [made, setMade] = useState<Made>();
  const me = useMe();
  const isOwn = ({ id }: ApiKey) => me.id === `key:${id}`;
  const columns: Column<ApiKey>[] = [
    { title: t("Key", "密钥"), cell: (key) => <Named name={key.name} note={isOwn(key) && t("yours", "当前使用")} /> },
    { title: t("Role", "角色"), cell: ({ role }) => <RoleBadge of={role} /> },
    { title: t("State", "状态"), cell: (key) => <State of={stateOf(key)} /> },
    { title: t("Made", "创建"), phone: "hidden", cell: ({ createdAt }) => <Time at={createdAt} /> },
    {
      title: t("Expires", "到期"),
      phone: "labelled",
      cell: ({ expiresAt, revokedAt }) => !revokedAt && (expiresAt ? <Time at={expiresAt} /> : t("never", "永不")),
    },
    {
      title: t("Requests a minute", "每分钟请求数"),
      kind: "number",
      phone: "labelled",
      cell: ({ requestsPerMinute }) => count(requestsPerMinute),
    },
    {
      title: t("Actions", "操作"),
      kind: "actions",
      cell: (key) => stateOf(key) === "valid" && <Revoke {...key} isOwn={isOwn(key)} />,
    },
  ];
  const empty = (
    <Empty title={t("No key yet", "还没有密钥")}>
      {t(
        "Make one for each script or person, so that each can be revoked alone.",
        "建议为每个脚本或成员各建一个，便于单独吊销。",
      )}
    </Empty>
  );
  return (
    <Page
      title={t("Keys", "密钥")}
      about={t("For the API, MCP clients and signing in here.", "用于 API、MCP 客户端和登录控制台。")}
      actions={<NewKey onMade={setMade} />}
    >
      {made && <ShownOnce key={made.key} made={made} hide={() => setMade(undefined)} />}
      <Panel flush>
        <PagedTable list={list} columns={columns} keyOf={({ id }) => id} empty={empty} />
      </Panel>
    </Page>
  );
}
