import { Link, useSearchParams } from "react-router";
import { api, body } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Paged } from "../../ui/table.tsx";

const HEADING = "px-2 pb-1 text-xs font-medium text-muted";

/** The incidents that can be joined, and the reader's earlier conversations. */
export function Places({ onGo }: { onGo?(): void }) {
  const [here] = useSearchParams();
  const incidents = useList(
    ["incidents to join"],
    (cursor) =>
      body(api.GET("/api/incidents", { params: { query: { status: "open,acknowledged", cursor, limit: 8 } } })),
    ["incident"],
  );
  const conversations = useList(
    ["conversations"],
    (cursor) => body(api.GET("/api/conversations", { params: { query: { cursor, limit: 20 } } })),
    ["message"],
  );
  const link = (name: string, value: string, label: string) => (
    <Link
      key={value}
      to={`/chat?${new URLSearchParams({ [name]: value })}`}
      onClick={onGo}
      aria-current={here.get(name) === value ? "page" : undefined}
      className="block truncate rounded-md px-2 py-2.5 hover:bg-raised aria-[current]:bg-raised aria-[current]:font-medium md:py-1.5"
    >
      {label}
    </Link>
  );
  const none = <p className="px-2 text-muted">{t("None", "无")}</p>;
  return (
    <nav aria-label={t("Conversations", "对话列表")} className="space-y-4">
      <div>
        <p className={HEADING}>{t("Live incidents", "进行中的故障")}</p>
        <Paged list={incidents}>
          {(rows) =>
            rows.length > 0 ? rows.map(({ id, title }) => link("incident", String(id), `#${id} ${title}`)) : none
          }
        </Paged>
      </div>
      <div>
        <p className={HEADING}>{t("Your conversations", "我的对话")}</p>
        <Paged list={conversations}>
          {(rows) => (rows.length > 0 ? rows.map(({ name, title }) => link("session", name, title || name)) : none)}
        </Paged>
      </div>
    </nav>
  );
}
