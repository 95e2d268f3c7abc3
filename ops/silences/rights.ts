import type { Directory, Team } from "../../core/chat/directory.ts";
import { inlineCode } from "../../core/chat/markdown.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { mayActFor, namesOf, teamsOfActor, whomToAsk } from "../../core/people/teams.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { distinctBy } from "../../core/util/collections.ts";
import type { Worded } from "../../core/util/language.ts";
import type { RoutingConfig } from "../incidents/config.ts";
import type { AlertRow } from "../incidents/tables.ts";
import { compileMatchers, type Matcher } from "../labels/matchers.ts";
import { recentAlerts } from "./coverage.ts";
import { ownersOfEach, ownersUnder } from "./owners.ts";

/** The asker comes first. A call that a member approved is theirs too. */
export type Askers = [Actor, ...Actor[]];

export interface Forbidden {
  refusal: Worded<string>;
  isForbidden: true;
}

const isUnrestricted = ({ teams }: Directory, askers: Askers) =>
  teams.size === 0 || askers.some(({ role }) => role === "admin");

/** The owners of those alerts for which none of the askers may act. */
const wronged = (directory: Directory, askers: Askers, ownersOfAlerts: Team[][]): Team[] =>
  distinctBy(
    distinctBy(ownersOfAlerts, (owners) => owners.map(({ name }) => name).join())
      .filter((owners) => !askers.some((asker) => mayActFor(directory, asker, owners)))
      .flat(),
    ({ name }) => name,
  );

/** Alert by alert, since one incident may hold those of several teams. */
export function objectionToSilence(
  { directory, now }: Tx,
  config: RoutingConfig,
  askers: Askers,
  id: number,
  firing: AlertRow[],
): Forbidden | undefined {
  if (isUnrestricted(directory, askers)) return undefined;
  const teams = wronged(directory, askers, ownersOfEach(config, directory, firing, now));
  if (teams.length === 0) return undefined;
  const [names, ask] = [namesOf(teams), whomToAsk(directory, teams)];
  const refusal: Worded<string> = (t) =>
    t(
      `Nothing was silenced: #${id} has alerts of team ${names}. ${ask(t)} You can still stop its paging with /ack ${id}.`,
      `未做静默：#${id} 含有团队 ${names} 的告警。${ask(t)}你仍可用 /ack ${id} 停止呼叫。`,
    );
  return { refusal, isForbidden: true };
}

export async function objectionToWindow(
  tx: Tx,
  config: RoutingConfig,
  askers: Askers,
  matchers: Matcher[],
): Promise<Forbidden | undefined> {
  const { directory } = tx;
  if (isUnrestricted(directory, askers)) return undefined;
  const fits = compileMatchers(matchers);
  const seen = (await recentAlerts(tx, config)).filter(({ labels }) => fits(labels));
  const foreseen = ownersUnder(config, directory, matchers, { hasHistory: seen.length > 0 });
  const teams = wronged(directory, askers, [...ownersOfEach(config, directory, seen), ...foreseen]);
  if (teams.length === 0) return undefined;
  const [names, ask, [own]] = [namesOf(teams), whomToAsk(directory, teams), teamsOfActor(directory, askers[0])];
  const narrower = inlineCode(
    own && !own.services[0] ? `team="${own.name}"` : `service="${own?.services[0] ?? "NAME"}"`,
  );
  const refusal: Worded<string> = (t) =>
    t(
      `Nothing was silenced: this would cover alerts of team ${names}, now or later. ${ask(t)} Or narrow it to alerts of your own, with a matcher such as ${narrower}.`,
      `未做静默：这会覆盖团队 ${names} 现有或今后的告警。${ask(t)}也可以用 ${narrower} 这样的条件，只匹配你自己的告警。`,
    );
  return { refusal, isForbidden: true };
}
