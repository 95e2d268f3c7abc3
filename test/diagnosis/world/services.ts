import type { Cluster, Pod, Workload, WorkloadPlan } from "./cluster.ts";
import { at, type Curve, type Flow, minus, plus, remembered, shareOf, times } from "./curves.ts";
import type { Labels } from "./world.ts";

/** Time and failures on top of the usual ones. */
type Harm = Partial<Pick<Flow, "ms" | "errors">>;

/** `ms` and `errors` are lost on the way, so the callee does not see them. */
interface CallPlan extends Harm {
  /** Calls for each request that the caller serves. */
  each?: Curve;
  /** The caller answers well enough without it. */
  optional?: boolean;
}

/** `rate` comes from outside. `ms` and `errors` are its own; those of its callees are added. */
export interface ServicePlan extends WorkloadPlan, Partial<Flow> {
  calls?: Record<string, number | CallPlan>;
  onPod?: (pod: Pod) => Harm | false;
  /** Its requests, divided by the values of one label. */
  by?: { label: string; parts: Record<string, Harm & { share: Curve }> };
  /** Somebody else runs it, so only its callers' series show it. */
  external?: boolean;
  instrument?: Instrument;
}

export interface Service extends Workload {
  /** All its requests, as its callers see them. */
  flow: Flow;
  served(pod: Pod): { labels: Labels; flow: Flow }[];
  called(pod: Pod): { callee: Service; flow: Flow }[];
  /** Who sends its requests. Those from outside have no caller. */
  callers(): { caller?: Service; share: Curve }[];
}

/** Writes the series that a service has about its requests. */
export type Instrument = (service: Service, cluster: Cluster) => void;

export const unmeasured: Instrument = () => {};

const USUAL_ERRORS = 0.0004;
const REFUSAL_MS = 2;

function eitherFails(...shares: Curve[]) {
  return remembered(minus(1, times(...shares.map((share) => minus(1, share)))));
}

/** Services that call each other. Load flows down the calls; time and failures flow back up. */
export function runServices<Name extends string>(
  cluster: Cluster,
  plans: Record<Name, ServicePlan>,
  instrument: Instrument,
) {
  const all: Record<string, ServicePlan> = plans;
  const services: Record<string, Service> = {};
  const rates: Record<string, Curve> = {};
  const callsOf = (name: string) =>
    Object.entries(all[name]?.calls ?? {}).map(([callee, call]) => ({
      ...{ callee, each: 1 as Curve, ms: 0 as Curve, errors: 0 as Curve, optional: false },
      ...(typeof call === "number" ? { each: call } : call),
    }));

  const fromCallers = (name: string) =>
    Object.keys(all).flatMap((caller) =>
      callsOf(caller).flatMap(({ callee, each }) =>
        callee === name ? { caller, rate: times(rateOf(caller), each) } : [],
      ),
    );

  function rateOf(name: string): Curve {
    rates[name] ??= remembered(
      plus(cluster.world.wobble(all[name]?.rate ?? 0, 0.04), ...fromCallers(name).map(({ rate }) => rate)),
    );
    return rates[name];
  }

  function callersOf(name: string) {
    const inside = fromCallers(name).map(({ caller, rate }) => ({
      caller: serviceOf(caller),
      share: (t: number) => rate(t) / at(rateOf(name), t),
    }));
    return all[name]?.rate ? [...inside, { share: minus(1, plus(...inside.map(({ share }) => share))) }] : inside;
  }

  function serviceOf(name: string): Service {
    const plan = all[name];
    if (!plan) throw new Error(`${name} is called, but has no plan.`);
    const calls = callsOf(name).map((call) => ({ ...call, callee: serviceOf(call.callee) }));
    services[name] ??= { ...build(cluster, name, plan, rateOf(name), calls), callers: () => callersOf(name) };
    return services[name];
  }

  for (const [name, plan] of Object.entries(all)) (plan.instrument ?? instrument)(serviceOf(name), cluster);
  return services as Record<Name, Service>;
}

type Call = Required<CallPlan> & { callee: Service };

function build(
  cluster: Cluster,
  name: string,
  plan: ServicePlan,
  rate: Curve,
  calls: Call[],
): Omit<Service, "callers"> {
  const { world } = cluster;
  const usualRate = at(rate, world.ticks[0] ?? 0) || 1;
  const cpu = plan.cpu ?? plus(0.08, times(rate, 0.15 / usualRate));
  const workload = plan.external ? elsewhere(name) : cluster.workload(name, { ...plan, cpu });
  const serves = (pod: Pod, t: number) => pod.ready(t) && workload.selected(t);
  const serving = remembered((t) => workload.pods.filter((pod) => serves(pod, t)).length);
  const podShare = (pod: Pod) => remembered((t) => (serves(pod, t) ? 1 / serving(t) : 0));

  const links = calls.map(({ callee, each, optional, ...lost }) => {
    const ms = plus(callee.flow.ms, lost.ms, 0.6);
    const errors = eitherFails(callee.flow.errors, lost.errors);
    const passedOn = (t: number) => {
      const count = at(each, t);
      return optional ? 0 : count < 1 ? count * errors(t) : 1 - (1 - errors(t)) ** count;
    };
    return { callee, flow: { rate: times(rate, each), ms, errors }, waitMs: times(ms, each), passedOn };
  });
  const ms = remembered(plus(world.wobble(plan.ms ?? 10), ...links.map(({ waitMs }) => waitMs)));
  const errors = eitherFails(plan.errors ?? USUAL_ERRORS, ...links.map(({ passedOn }) => passedOn));

  const parts = Object.entries(plan.by?.parts ?? { "": { share: 1 } as Harm & { share: Curve } });
  const servedBy = (pod?: Pod) =>
    parts.map(([value, part]) => {
      const harm = (pod && plan.onPod?.(pod)) || {};
      const share = remembered(times(part.share, pod ? podShare(pod) : 1));
      const flow = {
        rate: times(rate, share),
        ms: remembered(world.wobble(plus(ms, part.ms ?? 0, harm.ms ?? 0), 0.03)),
        errors: eitherFails(errors, part.errors ?? 0, harm.errors ?? 0),
      };
      return { labels: plan.by ? { [plan.by.label]: value } : {}, flow, share };
    });
  const served = new Map(workload.pods.map((pod) => [pod, servedBy(pod)]));
  const shares = plan.external ? servedBy() : [...served.values()].flat();
  const mean = (of: "ms" | "errors", whenDown: number) => {
    const weighted = plus(...shares.map(({ flow, share }) => times(flow[of], share)));
    return remembered((t) => (plan.external || serving(t) > 0 ? weighted(t) : whenDown));
  };
  return {
    ...workload,
    flow: { rate, ms: mean("ms", REFUSAL_MS), errors: mean("errors", 1) },
    served: (pod) => served.get(pod) ?? [],
    called: (pod) => links.map(({ callee, flow }) => ({ callee, flow: shareOf(flow, podShare(pod)) })),
  };
}

const elsewhere = (name: string): Workload => ({
  ...{ name, address: name, namespace: "", container: "", stateful: false },
  ...{ pods: [], wanted: 0, labels: {}, selected: () => true },
});
