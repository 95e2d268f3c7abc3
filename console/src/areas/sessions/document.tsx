import { useParams } from "react-router";
import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { useFilter } from "../../ui/filters.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { Loaded } from "../../ui/states.tsx";

/** A knowledge base's file that a search found, as it was indexed. */
export default function Document() {
  const { id = "" } = useParams();
  const [[file], [q]] = [useFilter("file"), useFilter("q")];
  const query = useData(["document", id, file], () =>
    body(api.GET("/api/knowledge-bases/{id}/document", { params: { path: { id }, query: { file } } })),
  );
  return (
    <Page
      title={`${id}/${file}`}
      back={{ to: `/sessions/search?${new URLSearchParams({ q })}`, label: t("Search", "搜索") }}
    >
      <Loaded query={query}>
        {({ sections }) => (
          <Panel>
            {sections.map(({ heading, text }, at) => (
              <section key={at} className="space-y-1">
                {heading && heading !== sections[at - 1]?.heading && <h2 className="font-semibold">{heading}</h2>}
                <Markdown>{text}</Markdown>
              </section>
            ))}
          </Panel>
        )}
      </Loaded>
    </Page>
  );
}
