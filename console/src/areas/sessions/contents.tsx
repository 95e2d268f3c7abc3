import type { MirrorLine } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { dateTime } from "../../ui/format.ts";
import { Code, Facts } from "../../ui/layout.tsx";
import { Markdown } from "../../ui/markdown.tsx";

type Outcome = NonNullable<MirrorLine["outcome"]>;
type Found = Pick<Extract<Outcome, { status: "ok" }>["evidence"], "text" | "query" | "range" | "partial">;

/** A message as its chat saw it, without the buttons. */
export function Posted({ line: { card, text, image }, sessionId }: { line: MirrorLine; sessionId: string }) {
  const rows = card?.table ? [card.table.columns, ...card.table.rows] : [];
  return (
    <>
      {card && <p className="font-semibold wrap-anywhere">{card.title}</p>}
      {card?.fields && <Facts items={card.fields.map(({ label, value }) => [label, value])} />}
      {rows.length > 0 && <Code>{rows.map((cells) => cells.join(" · ")).join("\n")}</Code>}
      {text && <Markdown>{text}</Markdown>}
      {image && (
        <img
          src={`/api/sessions/${sessionId}/images/${image.fileId}`}
          alt={image.alt}
          loading="lazy"
          className="w-full max-w-xl rounded-md border"
        />
      )}
    </>
  );
}

export function Result({ args = {}, outcome }: Pick<MirrorLine, "args" | "outcome">) {
  return (
    <>
      {Object.keys(args).length > 0 && <Code>{JSON.stringify(args, null, 2)}</Code>}
      {outcome?.host && <Facts items={[[t("Host", "主机"), outcome.host]]} />}
      {outcome && <Answered outcome={outcome} />}
    </>
  );
}

function Answered({ outcome }: { outcome: Outcome }) {
  if (outcome.status === "ok") return <Finding found={outcome.evidence} />;
  if (outcome.status === "empty") return <Facts items={[[t("Searched", "查找范围"), outcome.searched]]} />;
  return (
    <Facts
      items={[
        [t("Reason", "原因"), outcome.reason],
        [t("Try instead", "可改用"), outcome.tryInstead],
      ]}
    />
  );
}

export const Finding = ({ found: { text, query, range, partial } }: { found: Found }) => (
  <>
    <Facts
      items={[
        [
          t("Query", "查询"),
          query && (
            <code key="query" className="text-xs">
              {query}
            </code>
          ),
        ],
        [t("Period", "时间范围"), range && `${dateTime(range.from)} – ${dateTime(range.to)}`],
        [t("Missing", "缺失"), partial],
      ]}
    />
    <Code>{text}</Code>
  </>
);
