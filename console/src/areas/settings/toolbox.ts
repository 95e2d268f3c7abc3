import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import type { Tool } from "../../api/schema.ts";
import { badgesFor } from "../../ui/badge.tsx";
import { useFilter } from "../../ui/filters.tsx";

export const Effect = badgesFor<Tool["effect"]>({
  read: ["neutral", "Reads", "只读"],
  write: ["warning", "Writes", "写入"],
});

/** The tools of the agent that the address names. `search` keeps that agent in a link. */
export function useToolbox() {
  const agent = useFilter("agent")[0] || undefined;
  const tools = useData(["tools", agent], () => body(api.GET("/api/tools", { params: { query: { agent } } })), [
    "plugin",
  ]);
  return { agent, tools, search: agent ? `?${new URLSearchParams({ agent })}` : "" };
}
