import { Link } from "react-router";
import { api, body, type Item } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { badgesFor } from "../../ui/badge.tsx";
import { Filters, SearchFilter, SelectFilter, useFilter } from "../../ui/filters.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty } from "../../ui/states.tsx";
import { Paged } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

type Hit = Item<"/api/search">;

const KINDS = ["message", "incident", "document"] as const;

const Kind = badgesFor<Hit["kind"]>({
  message: ["neutral", "Message", "消息"],
  incident: ["warning", "Incident", "故障"],
  document: ["accent", "Document", "文档"],
});

export default function Search() {
  const [[q], [kind]] = [useFilter("q"), useFilter("kind")];
  return (
    <Page
      title={t("Search", "搜索")}
      about={t("Past messages, incidents and documents, best match first.", "过去的消息、故障和文档，按相关度排序。")}
    >
      <Filters>
        <SearchFilter label={t("Words to look for", "要查找的词")} />
        <SelectFilter
          name="kind"
          label={t("Kind", "类型")}
          options={[
            ["", t("Everything", "全部")],
            ["message", t("Messages", "消息")],
            ["incident", t("Incidents", "故障")],
            ["document", t("Documents", "文档")],
          ]}
        />
      </Filters>
      <Panel flush>
        {q.trim() ? (
          <Hits q={q} kind={KINDS.find((known) => known === kind)} />
        ) : (
          <Empty title={t("Has this happened before?", "以前发生过吗？")}>
            {t(
              "Type an error, a service or a few words that you remember.",
              "输入一段报错、一个服务名，或你记得的几个词。",
            )}
          </Empty>
        )}
      </Panel>
    </Page>
  );
}

function Hits(query: { q: string; kind?: Hit["kind"] }) {
  const list = useList(
    ["search", query],
    (cursor) => body(api.GET("/api/search", { params: { query: { ...query, cursor } } })),
    ["message", "incident"],
  );
  return (
    <Paged list={list}>
      {(hits) =>
        hits.length === 0 ? (
          <Empty title={t("Nothing found", "没有找到")}>
            {t(
              "Try fewer words, or other ones. Other people's direct chats are not searched.",
              "试试更少或其他的词。他人的私聊不在搜索范围内。",
            )}
          </Empty>
        ) : (
          <ol className="divide-y">
            {hits.map((hit) => (
              <li key={`${hit.link} ${hit.at} ${hit.snippet}`} className="relative space-y-1 px-4 py-3 hover:bg-canvas">
                <div className="flex items-baseline gap-2">
                  <Kind of={hit.kind} />
                  <Link
                    to={pathOf(hit, query.q)}
                    className="min-w-0 font-medium wrap-anywhere after:absolute after:inset-0"
                  >
                    {hit.citation}
                  </Link>
                  <span className="ml-auto text-muted">
                    <Time at={hit.at} />
                  </span>
                </div>
                <p className="text-muted wrap-anywhere">
                  <Marked text={hit.snippet.replaceAll("**", "")} q={query.q} />
                </p>
              </li>
            ))}
          </ol>
        )
      }
    </Paged>
  );
}

function pathOf({ kind, incident, sessionId, at, base, file }: Hit, q: string): string {
  if (kind === "document") return `/sessions/documents/${base}?${new URLSearchParams({ file: file ?? "", q })}`;
  return kind === "incident" ? `/incidents/${incident}` : `/sessions/${sessionId}?from=${at}`;
}

function Marked({ text, q }: { text: string; q: string }) {
  const words = q.match(/[\p{L}\p{N}]+/gu);
  if (!words) return text;
  // With a group in the pattern, every second part is a match.
  return text.split(new RegExp(`(${words.join("|")})`, "iu")).map((part, at) =>
    at % 2 === 0 ? (
      part
    ) : (
      <mark key={at} className="rounded-sm bg-warning/20 text-ink">
        {part}
      </mark>
    ),
  );
}
