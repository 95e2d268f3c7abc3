import { api, body } from "../api/client.ts";
import { queryClient, useData } from "../api/queries.ts";
import { t } from "../preferences.ts";
import type { Options } from "../ui/fields.tsx";
import { SelectFilter, useFilter } from "../ui/filters.tsx";

/** For somebody who is in no team, the server takes it to mean every team. */
const MINE = "mine";

export const useTeam = (): string => useFilter("team", MINE)[0];

const KEY = ["my-teams"];
const loadTeams = () => body(api.GET("/api/me/teams"));

/** What to send as `team`: nothing where the config has no teams, whatever an old link says. */
export async function teamToAsk(team: string): Promise<string | undefined> {
  const { items } = await queryClient.ensureQueryData({ queryKey: KEY, queryFn: loadTeams });
  return items.length > 0 ? team : undefined;
}

/** Shown only where the config has teams. */
export function TeamSwitch() {
  const teams = useData(KEY, loadTeams).data?.items ?? [];
  if (teams.length === 0) return null;
  const all = t("All teams", "全部团队");
  const defaults: Options = teams.some(({ isMember }) => isMember)
    ? [
        [MINE, t("My teams", "我的团队")],
        ["all", all],
      ]
    : [[MINE, all]];
  const named = teams.flatMap(({ name }): Options => [[name, name]]);
  return <SelectFilter name="team" label={t("Team", "团队")} fallback={MINE} options={[...defaults, ...named]} />;
}
