import type { Flow } from "../../../core/tools/signs.ts";
import { grouped } from "../../../core/util/collections.ts";
import { maxBy, sum } from "../../analysis/stats.ts";
import { FAILING_SHARE, harmOf } from "../signals/quantity.ts";
import { CONVINCING } from "../signals/shift.ts";
import { type Clue, isHarm } from "./clues.ts";
import type { Scene } from "./scene.ts";

/** What callers feel, and so what travels up the graph. */
export const HARMS = ["errors", "latency"] as const;
export type Harm = (typeof HARMS)[number];

/** How badly some requests fare: a service's, or one caller's to it. */
export interface View {
  /** The extra share that fails, or the extra seconds that each takes. Absent where there is only a sign to go by. */
  gain?: number;
  before?: number;
  perSecond?: number;
  certainty: number;
  strength: number;
  thin?: boolean;
  flow?: Scene["flows"][number];
}

const MANY_LOGGED = 0.5;
/** For failures that are no worse than before, where nothing else is. */
const CHRONIC_CERTAINTY = 0.7;

/** From 0 to 1: how far a change can be taken at face value. */
export const credence = (view: View | undefined): number => Math.min(1, (view?.certainty ?? 0) / CONVINCING);

export const wasExamined = (service: string, kind: Clue["kind"], { examined }: Scene): boolean =>
  examined.some(({ kinds, services }) => kinds.includes(kind) && services.includes(service));

/** Where metrics show no harm, the errors that a service began to log stand in, though a few do not outweigh metrics. */
export function showsHarm(clue: Clue, scene: Scene): boolean {
  if (clue.kind !== "logs" || !clue.since) return isHarm(clue);
  if (scene.clues.some((other) => other.service === clue.service && isHarm(other))) return false;
  return clue.strength >= MANY_LOGGED || !wasExamined(clue.service, "errors", scene);
}

function viewOf(flow: Scene["flows"][number]): View {
  const { measure, now, before, perSecond, certainty, thin } = flow;
  const gain = Math.max(0, now - (before ?? (measure === "errors" ? 0 : now)));
  return { gain, before, perSecond, certainty, thin, flow, strength: gain > 0 ? harmOf(measure, now, before) : 0 };
}

/** Several callers' requests as one. */
export function together(views: View[]): View | undefined {
  const worst = maxBy(views, (view) => credence(view) * (view.gain ?? 1) * (view.perSecond ?? 1));
  const perSecond = sum(views.map((view) => view.perSecond ?? Number.NaN));
  if (!worst || !(perSecond > 0)) return worst;
  const average = (of: (view: View) => number) =>
    sum(views.map((view) => of(view) * (view.perSecond ?? 0))) / perSecond;
  const gain = average((view) => (view.gain ?? 0) * Math.max(credence(view), 1 - credence(worst)));
  const before = views.some((view) => view.before !== undefined) ? average((view) => view.before ?? 0) : undefined;
  return { ...worst, gain, before, perSecond, thin: views.every(({ thin }) => thin) };
}

/** One harm, as each service counts it and as each of its callers does. */
export class Views {
  readonly #own = new Map<string, View>();
  readonly #links = new Map<string, View>();
  readonly #inbound: Map<string, View[]>;

  constructor(scene: Scene, harm: Harm) {
    const flows = withChronic(scene).filter(({ measure }) => measure === harm);
    const worth = (view?: View) => (view ? 1 + view.certainty : 0);
    for (const flow of flows) {
      const [views, key] = flow.caller ? [this.#links, `${flow.caller}\n${flow.service}`] : [this.#own, flow.service];
      const view = viewOf(flow);
      if (worth(view) > worth(views.get(key))) views.set(key, view);
    }
    this.#inbound = grouped(this.#links.values(), ({ flow }) => flow?.service ?? "");
    for (const clue of scene.clues) {
      const isOfHarm = clue.kind === "logs" ? harm === "errors" && showsHarm(clue, scene) : clue.kind === harm;
      const view = this.of(clue.service);
      const isUnmeasured = !view || view.thin || (clue.kind === "logs" && view.certainty < CONVINCING);
      if (isOfHarm && clue.explains === undefined && isUnmeasured && credence(view) < 1)
        this.#own.set(clue.service, { certainty: Math.min(1, clue.strength + 0.2), strength: clue.strength });
    }
  }

  own(service: string): View | undefined {
    return this.#own.get(service);
  }

  link(caller: string, callee: string): View | undefined {
    return this.#links.get(`${caller}\n${callee}`);
  }

  /** In its own eyes, or else in its callers'. */
  of(service: string): View | undefined {
    return this.#own.get(service) ?? together(this.#inbound.get(service) ?? []);
  }

  get services(): string[] {
    return [...new Set([...this.#own.keys(), ...this.#inbound.keys()])];
  }
}

/** Trouble that is older than the window shows no change. It counts where the alerting service shows nothing newer. */
function withChronic({ flows, service }: Scene): Scene["flows"] {
  const isChronic = (flow: Flow) =>
    flow.measure === "errors" && flow.certainty < CONVINCING && flow.now >= FAILING_SHARE && !flow.thin;
  const own = flows.filter((flow) => service === undefined || flow.service === service || flow.caller === service);
  if (own.some((flow) => flow.measure !== "traffic" && flow.certainty >= CONVINCING)) return flows;
  return flows.map((flow) => (isChronic(flow) ? { ...flow, before: 0, certainty: CHRONIC_CERTAINTY } : flow));
}
