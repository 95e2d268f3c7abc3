import type { SignKind } from "../../core/tools/signs.ts";
import { sum } from "../../ops/analysis/stats.ts";
import type { Dice } from "./dice.ts";
import { requestsIn, type Service } from "./system.ts";

/** Each fault, and the kind that names it. */
export const FAULTS = { slow: "latency", failing: "errors", throttled: "cpu" } satisfies Record<string, SignKind>;

type Fault = keyof typeof FAULTS;

const LEAST_HOPS = 3;
/** The culprit has a part in at least this share of the front door's requests. */
const LEAST_SHARE = 0.15;
const WAVE_SCRAPES = 400;

/** A service at one scrape. `seconds` and `errors` include what its calls add. */
export interface State {
  rate: number;
  seconds: number;
  errors: number;
  cores: number;
  /** The share of scheduling periods in which it is throttled. */
  throttled: number;
}

export type Story = ReturnType<typeof storyOf>;

/** Who is guilty of what, and who only looks it. Three seeds in a row give each fault once. */
export function storyOf(system: Service[], seed: number, dice: Dice) {
  const front = system[0] as Service;
  const reach = requestsIn(system, (service) => Number(service === front));
  const shareOf = (service: Service) => reach.get(service) ?? 0;
  const culprit = dice.pick(system.filter((service) => service.layer >= LEAST_HOPS && shareOf(service) >= LEAST_SHARE));
  const others = system.filter((service) => service !== front && service !== culprit);
  const below = others.filter((service) => shareOf(service) > 0);
  const usualSeconds = sum(system.map((service) => shareOf(service) * service.ownSeconds));
  return {
    front,
    culprit,
    fault: Object.keys(FAULTS)[seed % 3] as Fault,
    /** The front door's mean, which a slow culprit triples. */
    usualSeconds,
    delaySeconds: (2 * usualSeconds) / shareOf(culprit),
    /** It fails and slows down at the same moment, and no request of the front door reaches it. */
    unrelated: dice.pick(others.filter((service) => shareOf(service) === 0)),
    /** Its CPU rises at the same moment, and it answers as before. */
    busy: dice.pick(below),
    /** It has always been throttled, and has always failed a little. */
    chronic: dice.pick(below),
  };
}

function ownState(service: Service, story: Story, hasBegun: boolean, dice: Dice): Omit<State, "rate"> {
  const own = {
    seconds: service.ownSeconds * dice.wobble(0.12),
    errors: service.ownErrors * dice.wobble(0.5),
    cores: service.cores * dice.wobble(0.08),
    throttled: 0.002,
  };
  if (service === story.chronic) Object.assign(own, { errors: 0.01 * dice.wobble(0.2), throttled: 0.2 });
  if (!hasBegun) return own;
  if (service === story.busy) return { ...own, cores: own.cores + 0.4 };
  if (service === story.unrelated) return { ...own, errors: 0.3, seconds: own.seconds + 0.5 };
  if (service !== story.culprit) return own;
  if (story.fault === "failing") return { ...own, errors: 0.5 * dice.wobble(0.05) };
  const slow = { ...own, seconds: own.seconds + story.delaySeconds * dice.wobble(0.1) };
  return story.fault === "slow" ? slow : { ...slow, cores: 0.99, throttled: 0.85 };
}

/** Each service's state at each scrape. Requests flow down the graph, and delays and failures flow back up. */
export function play(system: Service[], story: Story, scrapes: { all: number; healthy: number }, dice: Dice) {
  const states = new Map(system.map((service) => [service, [] as State[]]));
  for (let at = 0; at < scrapes.all; at++) {
    const wave = 1 + 0.15 * Math.sin((2 * Math.PI * at) / WAVE_SCRAPES);
    const rates = requestsIn(system, ({ ownRate }) => ownRate * wave * dice.wobble(0.04));
    for (const service of system.toReversed()) {
      const state = { ...ownState(service, story, at >= scrapes.healthy, dice), rate: rates.get(service) ?? 0 };
      for (const { callee, share } of service.calls) {
        const { seconds, errors } = (states.get(callee) as State[])[at] as State;
        state.seconds += share * seconds;
        state.errors += (1 - state.errors) * share * errors;
      }
      states.get(service)?.push(state);
    }
  }
  return states;
}
