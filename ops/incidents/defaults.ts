import type { DirectoryConfig } from "../../core/chat/directory.ts";
import { grouped, oncePer } from "../../core/util/collections.ts";
import { monitorOf } from "../alerts/monitored.ts";
import type { Labels } from "../labels/matchers.ts";
import { entryOf } from "../services/catalogue.ts";
import type { RoutingConfig } from "./config.ts";

type Teams = DirectoryConfig["teams"];
type Listed = { name: string; team: Teams[string] };

const indexOf = oncePer((teams: Teams) => {
  const by = (namesOf: (team: Teams[string]) => string[]) =>
    grouped(
      Object.values(teams).flatMap((team) => namesOf(team).map((name): Listed => ({ name, team }))),
      ({ name }) => name,
    );
  return { byService: by(({ services }) => services), byChat: by(({ chats }) => chats) };
});

const teamsIn = (index: Map<string, Listed[]>, name = "") => index.get(name)?.map(({ team }) => team) ?? [];

/** A scrape job is no service unless somebody lists it, as a team may. */
export const ownedNameOf = (service: string | undefined, labels: Labels): string | undefined => service ?? labels.job;

export interface Known {
  sourceId: string;
  labels: Labels;
  service?: string;
}

interface FromRoutes {
  /** The targets of the routes that fit. */
  routed: string[];
  /** One of them asks for the source's targets as well. */
  keepsSource: boolean;
}

/** What an alert's monitor, service, teams and source add to its routes: more targets, and the policies to fall back on. */
export function defaultsFor(
  config: RoutingConfig,
  { sourceId, labels, service }: Known,
  { routed, keepsSource }: FromRoutes,
) {
  const { teams, channels, services, alert_sources } = config;
  const { byService, byChat } = indexOf(teams);
  const named = (name = "") => (Object.hasOwn(teams, name) ? (teams[name] ?? []) : []);
  const behind = (targets: string[] = []) =>
    targets.flatMap((target) =>
      target.startsWith("team:") && !channels.team ? named(target.slice("team:".length)) : teamsIn(byChat, target),
    );
  const [source, monitor, entry] = [alert_sources[sourceId], monitorOf(config, sourceId), entryOf(services, service)];
  const owners = teamsIn(byService, ownedNameOf(service, labels));
  const targets = [...(monitor?.deliver_to ?? []), ...(entry?.deliver_to ?? [])];
  const ofSource = routed.length > 0 && !keepsSource ? [] : (source?.deliver_to ?? []);
  const nearestFirst = [
    [monitor],
    [entry],
    owners,
    [named(labels.team), behind([...routed, ...targets])].flat(),
    [source],
    behind(ofSource),
  ];
  return {
    ofSource,
    ofOwners: [...targets, ...owners.flatMap(({ chats }) => chats)],
    policies:
      nearestFirst.map((some) => some.flatMap((one) => one?.escalation ?? [])).find(({ length }) => length > 0) ?? [],
  };
}
