import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Panel } from "../../ui/layout.tsx";
import { Failure } from "../../ui/states.tsx";

/** The tables of these sections of the config that were left out at start, and why. */
export function DisabledTables({ sections }: { sections: string[] }) {
  const { data, error, refetch } = useData(["disabled"], () => body(api.GET("/api/disabled")));
  if (!data) return error && <Failure error={error} retry={refetch} />;
  const tables = data.items.filter(({ section }) => sections.includes(section));
  if (tables.length === 0) return null;
  return (
    <Panel title={t("Disabled by a missing secret", "因缺少密钥而停用")}>
      {tables.map(({ section, id, reason }) => (
        <div key={`${section}.${id}`} className="wrap-anywhere">
          <p className="font-mono text-xs font-medium text-warning">{`[${section}.${id}]`}</p>
          <p className="first-letter:uppercase">{reason}</p>
        </div>
      ))}
    </Panel>
  );
}
