import type { Alert } from "../alerts/alert.ts";
import { isPlumbing } from "../alerts/watchdog.ts";
import type { IntervalsConfig } from "../intervals/config.ts";
import { phasesAt } from "../intervals/intervals.ts";
import type { Matchable } from "../labels/matchers.ts";
import { NO_ESCALATION, type Route, type Routes } from "./config.ts";
import { type Branch, endsAmong, saysWhere, treeOf } from "./route-tree.ts";
import type { Hold } from "./tables.ts";

/** What the routes alone make of an alert. */
export interface RouteVerdict {
  /** Those at which it ends, and those of them that are muted. */
  routes: Branch[];
  muted: Branch[];
  dropped: boolean;
  /** Set if a muted route holds it back, and no other sends it anywhere. */
  hold?: Hold;
  /** When the time may next change any of this. */
  changesAt?: Date;
}

/** An alert that is raised here was sent by nobody, so its name and severity count as labels either way. */
export const labelsSeenBy = ({ raw_labels }: { raw_labels?: boolean }, alert: Alert, usual: Matchable): Matchable =>
  raw_labels && !alert.isOurs ? alert.labels : usual;

const sends = (route: Route) =>
  saysWhere(route) || (!route.drop && (route.escalation ?? NO_ESCALATION) !== NO_ESCALATION);

/** A tree that throws away what it does not know cannot have meant our own alarms, such as a lost Watchdog. */
function isDropped(alert: Alert, routes: Route[]): boolean {
  if (isPlumbing(alert) || routes.some(({ drop }) => drop === true)) return true;
  return !alert.isOurs && routes.some(({ drop }) => drop) && !routes.some(sends);
}

export function routeFinder(config: IntervalsConfig & { alert_routes: Routes }, now: Date | undefined) {
  const tree = treeOf(config.alert_routes);
  const isWithin = (names: string[] | undefined) =>
    names && now && phasesAt(config, names, now).some(({ isWithin }) => isWithin);
  const isMuted = (route: Route) => isWithin(route.muted_during) === true || isWithin(route.muted_outside) === false;

  function changeOf(routes: Branch[]): Date | undefined {
    const phases = now ? routes.flatMap(({ intervals }) => phasesAt(config, intervals, now)) : [];
    return phases.map(({ until }) => until).sort((a, b) => a.getTime() - b.getTime())[0];
  }

  /** `fitting` decide where it goes, and `byLabels` how it is grouped. */
  return (source: string, alert: Alert, labels: Matchable): RouteVerdict & Record<"fitting" | "byLabels", Branch[]> => {
    let isConditional = false;
    const fitsLabels = (route: Branch) =>
      (route.sources?.includes(source) ?? true) && route.fits(labelsSeenBy(route, alert, labels));
    // Grouping ignores the severity and the time, so that an alert which gets worse, or lasts, stays in its incident.
    const byLabels = endsAmong(tree, (route) => {
      if (!fitsLabels(route)) return false;
      isConditional ||= route.isConditional;
      return route.isConditional ? "may" : true;
    });
    const fitsNow = (route: Branch) =>
      fitsLabels(route) &&
      (route.severity?.includes(alert.severity) ?? true) &&
      isWithin(route.active_during) !== false;
    const routes = isConditional ? endsAmong(tree, fitsNow) : byLabels;

    const [muted, audible] = [routes.filter(isMuted), routes.filter((route) => !isMuted(route))];
    const holder = audible.some(sends) ? undefined : muted[0];
    return {
      byLabels,
      // Held, it keeps the targets that it would have, so that an incident does not lose its chats for the night.
      fitting: holder ? routes : audible,
      routes,
      muted,
      dropped: isDropped(alert, routes),
      hold: holder && { kind: "muted", route: holder.id },
      changesAt: changeOf(byLabels),
    };
  };
}
