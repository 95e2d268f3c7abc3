import { api, body } from "../../../api/client.ts";
import { useData } from "../../../api/queries.ts";
import { t } from "../../../preferences.ts";

/** The options of a request about an incident. */
export const about = (id: number) => ({ params: { path: { id } } });

/** The same, for what the server words in the reader's language. */
export const wordedAbout = (id: number) => ({
  params: { path: { id }, query: { language: t("en", "zh") as "en" | "zh" } },
});

export const useIncident = (id: number) =>
  useData(["incident", id], () => body(api.GET("/api/incidents/{id}", about(id))), ["incident", "silence"]);

export function useConclusion(id: number) {
  const request = wordedAbout(id);
  const load = async () => (await body(api.GET("/api/incidents/{id}/conclusion", request))).conclusion;
  return useData(["conclusion", request], load, ["incident"]);
}
