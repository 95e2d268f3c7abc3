import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";

/** Words for an actor's id, such as `person:alice`, `key:ID` or `system:alert`. */
export function useAskerNames(): (id: string) => string {
  const { data } = useData(["key-names"], () => body(api.GET("/api/keys")));
  return (id) => {
    if (id === "system:alert") return t("Alerts' investigations", "告警排查");
    const [, kind, name = id] = /^(person|key|schedule):(.*)/.exec(id) ?? [];
    if (kind === "schedule") return t(`${name} (schedule)`, `${name}（定时任务）`);
    if (kind !== "key") return name;
    const key = data?.items.find((one) => one.id === name)?.name ?? name;
    return t(`${key} (key)`, `${key}（密钥）`);
  };
}
