import { grouped, oncePer } from "../../core/util/collections.ts";
import { compileMatchers, type Matchable, type Matcher } from "../labels/matchers.ts";
import type { Route, Routes } from "./config.ts";

/** A route, with what it takes over from its parents. Its `matchers` include theirs. */
export interface Branch extends Route {
  id: string;
  /** Its parents, and then itself. */
  path: string[];
  /** By its own matchers. */
  fits(labels: Matchable): boolean;
  /** Whether it fits depends on the severity or the time as well. */
  isConditional: boolean;
  /** All the time intervals that bear on an alert which ends here. */
  intervals: string[];
  children: Branch[];
}

export const saysWhere = ({ deliver_to, deliver_to_source }: Route): boolean =>
  deliver_to.length > 0 || deliver_to_source === true;

/** A child that says where its alerts go, or that it drops them, does so in place of its parent. */
function inherit(route: Route, parent: Route | undefined): Route {
  if (!parent) return route;
  const { agent, investigate, group_by, group_window, raw_labels, severity } = parent;
  const { deliver_to, deliver_to_source, drop, escalation } = parent;
  return {
    ...{ agent, investigate, group_by, group_window, raw_labels, severity, ...(route.drop ? {} : { escalation }) },
    ...route,
    ...(route.drop || saysWhere(route) ? {} : { deliver_to, deliver_to_source, drop }),
    matchers: [...parent.matchers, ...route.matchers],
  };
}

const placeOf = ({ order }: Route) => order ?? Number.MAX_VALUE;

export const treeOf = oncePer((routes: Routes): Branch[] => {
  const inOrder = Object.entries(routes).sort(([, a], [, b]) => placeOf(a) - placeOf(b));
  const byParent = grouped(inOrder, ([, { parent }]) => parent);
  const branchesUnder = (path: string[], parent?: Route, timedBy: string[] = []): Branch[] =>
    (byParent.get(path.at(-1)) ?? []).map(([id, written]) => {
      const route = inherit(written, parent);
      const { active_during = [], muted_during = [], muted_outside = [] } = written;
      return {
        ...route,
        id,
        path: [...path, id],
        fits: compileMatchers(written.matchers),
        isConditional: written.severity !== undefined || active_during.length > 0,
        intervals: [...timedBy, ...active_during, ...muted_during, ...muted_outside],
        children: branchesUnder([...path, id], route, [...timedBy, ...active_during]),
      };
    });
  return branchesUnder([]);
});

export const matchersIn = (branches: Branch[]): Matcher[][] =>
  branches.flatMap(({ matchers, children }) => [matchers, ...matchersIn(children)]);

/**
 * The routes at which an alert ends: those that fit and have no child that does. One that only `may` fit counts, but
 * neither stops others nor takes its parent's place.
 */
export function endsAmong(siblings: Branch[], fit: (branch: Branch) => boolean | "may"): Branch[] {
  const ends: Branch[] = [];
  function visit(branches: Branch[]): boolean {
    let [stoppedAt, isTaken] = [Number.POSITIVE_INFINITY, false];
    for (const branch of branches) {
      const verdict = (branch.order === undefined || branch.order <= stoppedAt) && fit(branch);
      if (!verdict) continue;
      if (!visit(branch.children)) ends.push(branch);
      if (verdict === "may") continue;
      isTaken = true;
      if (branch.stop) stoppedAt = branch.order ?? stoppedAt;
    }
    return isTaken;
  }
  visit(siblings);
  return ends;
}

/** Deeper than any tree that a person could follow. */
const MOST_PARENTS = 50;

export function problemWithParent(routes: Routes, id: string): string | undefined {
  const parents: string[] = [];
  for (let name = routes[id]?.parent; name !== undefined; name = routes[name]?.parent) {
    if (name === id) return `leads back to this route, by way of ${[...parents, id].join(", ")}. Remove one parent.`;
    if (parents.includes(name)) return undefined;
    if (parents.push(name) > MOST_PARENTS) return `nests more than ${MOST_PARENTS} routes deep. Flatten the tree.`;
  }
  const isUnderDrop = routes[parents[0] ?? ""]?.drop === true;
  return isUnderDrop
    ? 'has drop = true, which leaves nothing to its children. Use drop = "unless_delivered".'
    : undefined;
}
