import { useEffect } from "react";
import { useParams } from "react-router";
import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { t, usePreferences } from "../../preferences.ts";
import { Page } from "../../ui/layout.tsx";
import { Failure, Loading } from "../../ui/states.tsx";

/** A lasting address for a report. Its own page needs a signed link, which expires. */
export default function OpenReport() {
  const { id = "" } = useParams();
  const { language: lang } = usePreferences();
  const { data, error, refetch } = useData(["report-link", id, lang], () =>
    body(api.GET("/api/reports/{id}/link", { params: { path: { id }, query: { lang } } })),
  );
  useEffect(() => {
    // The link names the public address, and the reader may have come by another.
    if (data) location.replace(data.url.slice(data.url.lastIndexOf("/reports/")));
  }, [data]);
  return (
    <Page title={t("Report", "报告")} back={{ to: "/schedules/reports", label: t("Reports", "报告") }}>
      {error ? <Failure error={error} retry={refetch} /> : <Loading />}
    </Page>
  );
}
