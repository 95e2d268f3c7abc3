import { Check, CircleAlert, LoaderCircle } from "lucide-react";
import { Link } from "react-router";
import { api, body } from "../../api/client.ts";
import { useCan, useMe } from "../../api/me.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { type Approval, ApprovalCard } from "../../shared/approval-card.tsx";
import { duration } from "../../ui/format.ts";
import { Code, Facts } from "../../ui/layout.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { Failure, Loading } from "../../ui/states.tsx";
import { Cited } from "../incidents/incident/cited.tsx";
import type { Item } from "./items.ts";

type Of<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;

interface Setting {
  sessionId?: string | null;
  incident?: number;
}

export function Said({ item, ...setting }: { item: Item } & Setting) {
  const canDecide = useCan("operator");
  if (item.kind === "question") return <Question item={item} />;
  if (item.kind === "answer") return <Answer item={item} {...setting} />;
  if (item.kind === "step") return <Step item={item} />;
  if (canDecide) return <Request item={item} />;
  return (
    item.state === "pending" && (
      <p className="text-warning">{t("A change waits for an operator's approval.", "有一项变更正等待操作员审批。")}</p>
    )
  );
}

function Question({ item: { text, by } }: { item: Of<"question"> }) {
  const me = useMe();
  const isMine = !by || by.id === me.id;
  return (
    <div className={`w-fit max-w-[85%] rounded-xl px-3 py-2 ${isMine ? "ml-auto bg-accent/10" : "bg-raised"}`}>
      {!isMine && <p className="text-xs font-medium text-muted">{by.name}</p>}
      <p className="whitespace-pre-wrap wrap-anywhere">{text}</p>
    </div>
  );
}

function Answer({ item: { text, card, image }, sessionId, incident }: { item: Of<"answer"> } & Setting) {
  return (
    <div className={`space-y-2 ${card ? "rounded-lg border bg-surface p-4" : ""}`}>
      {card && <p className="font-semibold wrap-anywhere">{card.title}</p>}
      {card?.fields && <Facts items={card.fields.map(({ label, value }) => [label, value])} />}
      {incident ? <Cited incident={incident}>{text}</Cited> : <Markdown>{text}</Markdown>}
      {card?.table && <Code>{[card.table.columns, ...card.table.rows].map((row) => row.join(" · ")).join("\n")}</Code>}
      {image && (
        <img
          src={`/api/sessions/${sessionId}/images/${image.fileId}`}
          alt={image.alt}
          className="w-full max-w-xl rounded-md border"
        />
      )}
    </div>
  );
}

function Progress({ status }: { status: string }) {
  if (status === "running" || status === "waiting") {
    return (
      <LoaderCircle
        role="img"
        aria-label={t("Running", "执行中")}
        className="size-4 shrink-0 motion-safe:animate-spin"
      />
    );
  }
  return status === "ok" || status === "empty" ? (
    <Check role="img" aria-label={t("Done", "完成")} className="size-4 shrink-0 text-success" />
  ) : (
    <CircleAlert role="img" aria-label={t("Did not succeed", "未成功")} className="size-4 shrink-0 text-danger" />
  );
}

function Step({ item: { tool, args, status, result, durationMs } }: { item: Of<"step"> }) {
  return (
    <details className="rounded-lg border bg-surface">
      <summary className="flex min-h-9 cursor-pointer list-none items-center gap-2 px-3 text-xs text-muted">
        <Progress status={status} />
        <span className="max-w-2/3 shrink-0 truncate font-mono text-ink">{tool}</span>
        <span className="min-w-0 flex-1 truncate font-mono">{JSON.stringify(args)}</span>
        {durationMs !== undefined && <span className="whitespace-nowrap">{duration(durationMs)}</span>}
      </summary>
      <div className="space-y-2 px-3 pb-3">
        <Code>{JSON.stringify(args, null, 2)}</Code>
        {result && <Code>{result}</Code>}
      </div>
    </details>
  );
}

function Request({ item: { id, state } }: { item: Of<"approval"> }) {
  const list = useList(
    ["approvals in chat", state],
    (cursor) => body(api.GET("/api/approvals", { params: { query: { state: state as Approval["state"], cursor } } })),
    ["approval", "tool", "message"],
  );
  const approval = list.data?.find((one) => one.id === id);
  if (approval) return <ApprovalCard approval={approval} />;
  if (list.error) return <Failure error={list.error} retry={list.refetch} />;
  if (list.isFetching) return <Loading />;
  return (
    <Link to="/approvals" className="link block">
      {t(`Request for approval ${id}`, `审批请求 ${id}`)}
    </Link>
  );
}
