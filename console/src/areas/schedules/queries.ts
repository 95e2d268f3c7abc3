import { type Answer, api, body, type Item } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";

export type Listed = Item<"/api/schedules">;
export type Schedule = Answer<"/api/schedules/{id}">;
export type Run = Item<"/api/schedules/{id}/runs">;
export type Choices = Answer<"/api/schedule-choices">;

export const byId = (id: string) => ({ params: { path: { id } } });

export const useSchedule = (id: string) =>
  useData(["schedule", id], () => body(api.GET("/api/schedules/{id}", byId(id))), ["schedule"]);

export const useChoices = () => useData(["schedule-choices"], () => body(api.GET("/api/schedule-choices")));
