import { lazy, Suspense } from "react";
import { api, body } from "../../../api/client.ts";
import { useData } from "../../../api/queries.ts";
import { Panel } from "../../../ui/layout.tsx";
import { Failure, Loading } from "../../../ui/states.tsx";
import { about, useConclusion } from "./queries.ts";

// The cause and the buttons do not wait for the chart library.
const Metric = lazy(() => import("./metric.tsx"));

export function Charts({ id }: { id: number }) {
  const chart = useConclusion(id).data?.chart;
  const drawn = useData(["charts", id], () => body(api.GET("/api/incidents/{id}/charts", about(id))), ["message"]);
  return (
    <>
      {chart && (
        <Panel title={chart.lines.length === 1 ? `${chart.title} · ${chart.lines[0]?.label}` : chart.title}>
          <Suspense fallback={<Loading />}>
            <Metric chart={chart} />
          </Suspense>
        </Panel>
      )}
      {drawn.error && <Failure error={drawn.error} retry={drawn.refetch} />}
      {drawn.data?.items.map(({ url, alt }) => (
        <Panel key={url} title={alt}>
          <img src={url} alt={alt} className="mx-auto w-full max-w-xl rounded-md" />
        </Panel>
      ))}
    </>
  );
}
