import type { SignKind } from "../../../core/tools/signs.ts";
import { MINUTE_MS } from "../../../core/util/clock.ts";
import { clamp } from "../../analysis/stats.ts";
import { LEAST_FACTOR } from "../signals/quantity.ts";
import { CLEARLY_WRONG } from "../signals/strength.ts";
import { CallGraph } from "../topology/graph.ts";
import { type Blame, creditFor, shareOf, traceBlame } from "./blame.ts";
import { buildsUp, type Clue, isHarm } from "./clues.ts";
import type { Scene } from "./scene.ts";
import { credence, HARMS, type Harm, together, type View, Views } from "./views.ts";

/** An alert waits for its averaging window and its `for`, so it trails the trouble by up to this. */
export const LONGEST_LEAD_MS = 20 * MINUTE_MS;

/** What makes a service slow to send its calls and to take their answers. */
const STARVING: SignKind[] = ["cpu", "gc", "pool", "threads", "file_descriptors"];
/** A harm that the alerting service does not show: when it shows none at all, and when it shows the other. */
const [UNFELT, BESIDE_THE_POINT] = [0.7, 0.4];
const [NOT_ALERTED_ON, OUTWEIGHED] = [0.8, 0.3];

/** A service's part in one harm. */
export interface Part extends Blame {
  harm: Harm;
  /** How much that harm has to do with the alert. */
  relevance: number;
  /** How it compares with the alerting service's other harm: 1 unless that is clearly the worse. */
  salience: number;
}

/** A scene, with each harm traced through its graph. */
export interface Board extends Scene {
  graph: CallGraph;
  /** Whether anything is known of what the alerting service calls, or of who calls it. */
  mapped: boolean;
  /** When the alerting service began to suffer, as measured, or else when the alert began. */
  onset?: string;
  views: Record<Harm, Views>;
  /** Whether the alerting service is seen to suffer. */
  isFelt: boolean;
  partsOf(service: string): Part[];
}

export function boardOf(scene: Scene): Board {
  const { service: alerting, about = [], clues } = scene;
  const graph = new CallGraph(scene.calls);
  const mapped = alerting !== undefined && graph.has(alerting);
  const views = { errors: new Views(scene, "errors"), latency: new Views(scene, "latency") };
  const starved = new Set(
    clues.flatMap(({ kind, service, strength }) =>
      STARVING.includes(kind) && strength >= CLEARLY_WRONG ? service : [],
    ),
  );
  const viewOfAlert = (harm: Harm): View | undefined => {
    if (alerting === undefined) return undefined;
    const links = graph.calleesOf(alerting).flatMap((callee) => views[harm].link(alerting, callee) ?? []);
    return views[harm].of(alerting) ?? together(links);
  };
  const felt = Math.max(...HARMS.map((harm) => credence(viewOfAlert(harm))));
  const worst = felt === 1 ? Math.max(...HARMS.map((harm) => severityOf(viewOfAlert(harm)) ?? 0)) : 0;
  const named = HARMS.filter((harm) => about.includes(harm));

  const traced = HARMS.map((harm) => {
    const alerted = viewOfAlert(harm);
    const entries = new Map(alerting === undefined ? [] : [[alerting, 1]]);
    // No graph is known to be whole, so what lies outside it may be what the alerting service waits for.
    const all = [...new Set([...views[harm].services, ...scene.calls.map(([caller]) => caller)])];
    for (const service of all.filter((one) => one !== alerting && (mapped ? !graph.has(one) : isAtTop(one, graph)))) {
      const view = views[harm].of(service);
      const byItself = graph.has(service) ? 1 : (view?.strength ?? 1);
      entries.set(service, view && credence(alerted) === 1 ? shareOf(view, alerted, undefined, harm) : byItself);
    }
    const floor = alerted && !alerted.thin ? UNFELT + (BESIDE_THE_POINT - UNFELT) * felt : 1 - (1 - UNFELT) * felt;
    const relevance =
      (floor + (1 - floor) * credence(alerted)) * (named.length === 0 || named.includes(harm) ? 1 : NOT_ALERTED_ON);
    const salience = worst > 0 ? Math.max(OUTWEIGHED, clamp((1.5 * (severityOf(alerted) ?? 1)) / worst)) : 1;
    return {
      harm,
      relevance: Math.min(relevance, salience),
      salience,
      blames: traceBlame({ graph, views: views[harm], harm, entries, starved }),
    };
  });
  const partsOf = (service: string) =>
    traced.flatMap(({ blames, ...part }) => {
      const blame = blames.get(service);
      return blame ? [{ ...part, ...blame }] : [];
    });
  return { ...scene, graph, mapped, views, partsOf, isFelt: felt === 1, onset: onsetOf(scene) };
}

/** Nothing for a change that is sure but slight. Undefined where it was not measured. */
function severityOf(view: View | undefined): number | undefined {
  const { measure = "errors", now = 1, before = 0 } = view?.flow ?? {};
  return view && view.strength * credence(view) * Number(now >= LEAST_FACTOR[measure] * before);
}

/** Nothing calls it, but for what it calls itself. */
const isAtTop = (service: string, graph: CallGraph) =>
  graph.callersOf(service).every((caller) => graph.needs(service, caller));

/** From 0 to 1: what is left of a harm once its callees' parts are taken off. Little of it is as good as none. */
export const originOf = ({ origin }: Blame): number => clamp((origin - 0.1) / 0.6);

/** From 0 to 1: how surely a service has harm that none of its callees explains. */
export const unexplainedIn = (service: string, board: Board): number =>
  Math.max(0, ...board.partsOf(service).map(({ origin, view }) => origin * (view?.certainty ?? 0)));

/** How well the harm that comes through a service, or is lost on the way to it, accounts for the alert. */
export const involvementOf = ({ reach, lost, view, lostOn }: Part): number =>
  creditFor(reach * credence(view) + lost * credence(lostOn));

function onsetOf({ service, since, clues, about = [] }: Scene): string | undefined {
  const fitsAlert = (start: string) => {
    const leadMs = since ? Date.parse(since) - Date.parse(start) : 0;
    return leadMs >= 0 && leadMs <= LONGEST_LEAD_MS;
  };
  const startsOf = (isWanted: (clue: Clue) => boolean) =>
    clues.flatMap((clue) => (isWanted(clue) && clue.since) || []).sort((a, b) => Date.parse(a) - Date.parse(b));
  const harms = startsOf((clue) => clue.service === service && isHarm(clue));
  // An alert on a backlog or a disk fires at a threshold, however long that took to reach.
  const isWarnedOf = ({ service: own, kind, confinedTo }: Clue) =>
    service !== undefined && (confinedTo?.queue === service || (own === service && about.includes(kind)));
  const [building] = startsOf((clue) => buildsUp(clue) && isWarnedOf(clue));
  return harms.find(fitsAlert) ?? building ?? since;
}
