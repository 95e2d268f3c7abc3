import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";

export const useTeam = (id: string) =>
  useData(["team", id], () => body(api.GET("/api/teams/{id}", { params: { path: { id } } })), ["task", "run"]);
