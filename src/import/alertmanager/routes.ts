import { UsageError } from "../../../core/util/errors.ts";
import { WATCHDOG_NAMES } from "../../../ops/alerts/watchdog.ts";
import type { Output } from "../output.ts";
import { otherKeysOf, type Route } from "./file.ts";
import { carryMatchers } from "./matchers.ts";
import type { Destination } from "./receivers.ts";

const ROOT = "alertmanager";
/** Leaves room to put a route between two others. */
const ORDER_STEP = 10;

const TIMINGS: Record<string, string> = {
  group_wait: "the first alert pages at once, and later ones join its card",
  group_interval: "an incident says what has changed by itself",
  repeat_interval: "an escalation policy repeats a page until it is acknowledged",
};

interface Carrying {
  output: Output;
  destinations: Map<string, Destination>;
  intervalIds: Map<string, string | undefined>;
  sources?: string[];
}

/** What a route has from those above it. `place` is its path in the file. */
interface Above {
  place: string;
  parent?: string;
  order?: number;
  receiver: string;
  matchers: string[];
}

export function carryRoutes(root: Route, { output, destinations, intervalIds, sources }: Carrying): void {
  function idOfInterval(name: string, place: string): string | undefined {
    if (intervalIds.has(name)) return intervalIds.get(name);
    throw new UsageError(`${place} names the time interval "${name}", which the file does not define. Add it.`);
  }

  /** An interval that could not be carried mutes nothing. */
  function mutesOf({ mute_time_intervals, active_time_intervals }: Route, place: string) {
    const during = mute_time_intervals.flatMap((name) => idOfInterval(name, place) ?? []);
    const outside = active_time_intervals.map((name) => idOfInterval(name, place));
    return {
      muted_during: during.length > 0 ? during : undefined,
      muted_outside: outside.length > 0 && outside.every(Boolean) ? outside : undefined,
    };
  }

  function noteDifferences(route: Route, place: string, matchers: string[], isDropped: boolean): void {
    for (const key of otherKeysOf.route(route))
      output.notes.add(
        Object.hasOwn(TIMINGS, key) ? `${key} is not carried: ${TIMINGS[key]}.` : `${place}.${key} is not carried.`,
      );
    const namesWatchdog = matchers.some(
      (one) => /^alertname=/.test(one) && WATCHDOG_NAMES.some((name) => one.includes(name)),
    );
    if (namesWatchdog && !isDropped)
      output.notes.add(
        `${place} passes Watchdog on. Dutyroom keeps it, and pages when it stops. For a dead man's switch, set [heartbeat] url.`,
      );
  }

  function carry(route: Route, { place, parent, order, ...above }: Above): void {
    const { matchers, problem, fitsNothing } = carryMatchers(route.match, route.match_re, route.matchers);
    if (fitsNothing)
      return void output.notes.add(`${place} is left out: it asks for two values of one label, so nothing fits it.`);
    const receiver = route.receiver || above.receiver;
    const id = output.reserve("alert_routes", parent ? `am-${receiver}` : ROOT);
    const allMatchers = [...above.matchers, ...matchers];
    if (problem) {
      // Beside the tree, so that it takes no alert from another route, and none of its own is dropped.
      const table = { sources, raw_labels: true, matchers: allMatchers, deliver_to_source: true };
      output.notes.add(
        `${place} and the routes under it are not carried: ${problem} In their place, [alert_routes.${id}] sends all that they might have taken to the source's deliver_to.`,
      );
      output.write("alert_routes", id, table, `${place}, which could not be carried`);
      return;
    }
    const isDropped = destinations.get(receiver)?.drop !== undefined;
    const mutes = mutesOf(route, place);
    noteDifferences(route, place, matchers, isDropped);
    const table = {
      ...(parent ? { parent, order, stop: !route.continue || undefined } : { sources, raw_labels: true }),
      matchers: matchers.length > 0 ? matchers : undefined,
      group_by: route.group_by,
      ...(isDropped ? {} : mutes),
      ...destinations.get(route.receiver),
    };
    output.write("alert_routes", id, table, `${place}: ${receiver}`);
    for (const [at, child] of route.routes.entries()) {
      const below = { place: `${place}.routes[${at}]`, parent: id, order: (at + 1) * ORDER_STEP };
      carry(child, { ...below, receiver, matchers: allMatchers });
    }
  }

  if (!root.receiver)
    throw new UsageError("The file's top route has no receiver. Give it one, as Alertmanager requires.");
  carry(root, { place: "route", receiver: root.receiver, matchers: [] });
  if (!root.group_by)
    output.notes.add("The top route has no group_by, so [incidents] group_by applies, and not one group for all.");
  if (!sources) output.notes.add("These routes take the alerts of every source. To keep them to one: --source NAME");
}
