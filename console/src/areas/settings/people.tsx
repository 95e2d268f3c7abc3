import { api, body } from "../../api/client.ts";
import { type Role, useCan } from "../../api/me.ts";
import { useData, useList } from "../../api/queries.ts";
import type { AccessRequest, Account, KnownAccount, Person } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Action, FormAction } from "../../ui/actions.tsx";
import { Select } from "../../ui/fields.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, PagedTable, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { accountName, chatName, Named } from "./cells.tsx";
import { RoleBadge, roleOptions } from "./roles.ts";

const pathOf = ({ channel, user }: Account) => ({ path: { channel, user } });

function SetRole({ account, label, current }: { account: Account; label: string; current?: Role | null }) {
  const name = accountName(account);
  return (
    <FormAction
      needs="admin"
      label={label}
      title={t(`What may ${name} do?`, `${name} 可以做什么？`)}
      done={t("The role is set.", "角色已设置。")}
      run={(value) =>
        api.PUT("/api/accounts/{channel}/{user}", { params: pathOf(account), body: { role: value("role") as Role } })
      }
    >
      <Select
        name="role"
        label={t("Role", "角色")}
        defaultValue={current ?? "viewer"}
        options={[...roleOptions(), ["none", t("Nothing: shut it out", "禁用：不能使用")]]}
      />
    </FormAction>
  );
}

function Requests() {
  const list = useList(
    ["access-requests"],
    (cursor) => body(api.GET("/api/access-requests", { params: { query: { cursor, limit: 25 } } })),
    ["access", "message"],
  );
  const columns: Column<AccessRequest>[] = [
    // The account comes first, since anybody can choose any name.
    { title: t("Account", "账号"), cell: (asker) => <Named name={accountName(asker)} /> },
    {
      title: t("Calls itself", "自称"),
      phone: "labelled",
      cell: ({ name }) => <span className="wrap-anywhere">{name}</span>,
    },
    {
      title: t("Wrote in", "来自"),
      phone: "labelled",
      cell: (asker) => <span className="wrap-anywhere">{chatName(asker)}</span>,
    },
    { title: t("When", "时间"), cell: ({ at }) => <Time at={at} /> },
    {
      title: t("Actions", "操作"),
      kind: "actions",
      cell: (asker) => (
        <>
          <SetRole account={asker} label={t("Grant", "授权")} />
          <Action
            needs="admin"
            look="quiet"
            label={t("Dismiss", "忽略")}
            run={() => api.DELETE("/api/access-requests/{channel}/{user}", { params: pathOf(asker) })}
          />
        </>
      ),
    },
  ];
  const empty = (
    <Empty title={t("Nobody is waiting", "没有待处理的申请")}>
      {t(
        "A stranger who writes to Dutyroom is turned away and listed here.",
        "陌生人给值班室发消息会被拒绝，并显示在这里。",
      )}
    </Empty>
  );
  return (
    <Panel flush title={t("Access requests", "访问申请")}>
      <PagedTable list={list} columns={columns} keyOf={accountName} empty={empty} />
    </Panel>
  );
}

function Configured() {
  const people = useData(["people"], () => body(api.GET("/api/people")), ["access"]);
  const columns: Column<Person>[] = [
    { title: t("Person", "成员"), cell: ({ name }) => <Named name={name} /> },
    { title: t("Role", "角色"), cell: ({ role }) => <RoleBadge of={role} /> },
    {
      title: t("Accounts", "账号"),
      cell: ({ accounts }) => <span className="text-muted wrap-anywhere">{accounts.map(accountName).join(", ")}</span>,
    },
  ];
  const empty = (
    <Empty title={t("The config names nobody", "配置中还没有成员")}>
      {t("Add a [people.NAME] table for each person who can be on call.", "请为每位参与值班的成员添加 [people.NAME]。")}
    </Empty>
  );
  return (
    <Panel flush title={t("Named in the config", "配置中的成员")}>
      <Loaded query={people}>
        {({ items }) => <Table rows={items} columns={columns} keyOf={({ name }) => name} empty={empty} />}
      </Loaded>
    </Panel>
  );
}

function Granted() {
  const list = useList(["accounts"], (cursor) => body(api.GET("/api/accounts", { params: { query: { cursor } } })), [
    "access",
  ]);
  const columns: Column<KnownAccount>[] = [
    { title: t("Account", "账号"), cell: (account) => <Named name={accountName(account)} /> },
    { title: t("Role", "角色"), cell: ({ role }) => role && <RoleBadge of={role} /> },
    { title: t("Linked to", "关联到"), phone: "labelled", cell: ({ linkedTo }) => linkedTo },
    {
      title: t("Actions", "操作"),
      kind: "actions",
      cell: (account) => <SetRole account={account} current={account.role} label={t("Set role", "设置角色")} />,
    },
  ];
  const empty = <Empty title={t("No account has been granted a role or linked", "还没有被授权或关联的账号")} />;
  return (
    <Panel flush title={t("Granted or linked accounts", "已授权或关联的账号")}>
      <PagedTable list={list} columns={columns} keyOf={accountName} empty={empty} />
    </Panel>
  );
}

export default function People() {
  const isAdmin = useCan("admin");
  return (
    <Page
      title={t("People", "成员")}
      about={t("Who may use Dutyroom from a chat, and how far.", "谁可以在聊天中使用值班室，以及各自的权限。")}
    >
      {isAdmin && <Requests />}
      <Configured />
      {isAdmin && <Granted />}
    </Page>
  );
}
