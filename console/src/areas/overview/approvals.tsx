import { api, body } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { type Approval, ApprovalCard } from "../../shared/approval-card.tsx";
import type { Options } from "../../ui/fields.tsx";
import { SelectFilter, useFilter } from "../../ui/filters.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { Paged } from "../../ui/table.tsx";

const states = (): Options => [
  ["pending", t("Waiting", "待审批")],
  ["approved", t("Approved", "已批准")],
  ["denied", t("Denied", "已拒绝")],
  ["expired", t("Expired", "已过期")],
  ["void", t("Withdrawn", "已撤回")],
];

export default function Approvals() {
  const state = useFilter("state", "pending")[0] as Approval["state"];
  const list = useList(
    ["approvals", state],
    (cursor) => body(api.GET("/api/approvals", { params: { query: { state, cursor, limit: 20 } } })),
    ["approval", "tool"],
  );
  const nothing =
    state === "pending" ? t("Nothing waits for approval", "没有待审批的请求") : t("No such requests", "没有这类请求");
  return (
    <Page
      title={t("Approvals", "审批")}
      about={t("Changes that an agent proposes. No answer means no.", "智能体提出的变更。过期视为拒绝。")}
      actions={<SelectFilter name="state" fallback="pending" label={t("State", "状态")} options={states()} />}
    >
      <Paged list={list}>
        {(approvals) =>
          approvals.length > 0 ? (
            <div className="grid items-start gap-3 lg:grid-cols-2">
              {approvals.map((approval) => (
                <ApprovalCard key={approval.id} approval={approval} />
              ))}
            </div>
          ) : (
            <Panel flush>
              <Empty title={nothing}>
                {t(
                  "An agent asks here and in chat before it changes anything.",
                  "智能体在变更之前，会在这里和群聊中请求批准。",
                )}
              </Empty>
            </Panel>
          )
        }
      </Paged>
    </Page>
  );
}
