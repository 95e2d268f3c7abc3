import { show } from "../../../../diagnosis/signals/figures.ts";
import type { Quantity } from "../../../../diagnosis/signals/quantity.ts";
import { strengthBetween, UNUSUAL } from "../../../../diagnosis/signals/strength.ts";
import { allIn, growthOf, type Level, readLimits, readResource } from "../survey/levels.ts";
import { presentLevels } from "../survey/present.ts";
import { diagnosticTool, nothingFound } from "../survey/scope.ts";
import { type Finding, findingOf, highest, report } from "./findings.ts";
import { type Rise, risesIn } from "./rises.ts";

const USE: Quantity = { kind: "cpu", title: { en: "CPU", zh: "CPU 用量" }, unit: "cores" };
const THROTTLING: Quantity = { kind: "cpu", title: { en: "CPU throttling", zh: "CPU 限流比例" }, unit: "ratio" };
const HOST: Quantity = { kind: "cpu", title: { en: "Host CPU", zh: "主机 CPU" }, unit: "ratio" };

/** Shares of what it may use. CPU that is there to spare delays nothing, however unusual its use. */
const [NOTICEABLE, ROOMY, BUSY] = [0.15, 0.6, 0.85];
const ALWAYS_THROTTLED = 0.5;

const stirsAbove = (least: number) => (one: Level) => ((one.values[1] ?? 0) >= least ? 1 + growthOf(one) : 0);

export const checkCpu = diagnosticTool(
  "check_cpu",
  "Find processes, containers and hosts whose CPU use or throttling has risen.",
  async (scope) => {
    const [use, throttling, hosts] = await Promise.all([
      readResource(scope, "cpuCores", (one) => growthOf(one, 1.4) * (one.values[1] ?? 0)),
      readResource(scope, "throttledShare", stirsAbove(NOTICEABLE)),
      readResource(scope, "hostCpuShare", stirsAbove(ROOMY)),
    ]);
    const answers = [...use, ...throttling, ...hosts];
    const examined = allIn(answers);
    if (examined.length === 0) return nothingFound(scope, "CPU metrics");

    const [used, throttled, loaded] = await Promise.all([
      risesIn(scope, use, { factor: 1.5, isCyclic: true }),
      risesIn(scope, throttling, { factor: 2, leastNoise: 0.02, isCyclic: true }),
      risesIn(scope, hosts, { factor: 1.2, isCyclic: true }),
    ]);
    const limitOf = used.some(({ hasRisen }) => hasRisen) ? await readLimits(scope, "cpuLimitCores") : undefined;
    const findings = [
      ...used.flatMap((rise) => busier(rise, limitOf?.(rise.item)) ?? []),
      ...throttled.flatMap((rise) => heldBack(rise) ?? []),
      ...loaded.flatMap(({ item, shift, hasRisen, seasonal }) =>
        // A busy host says less than the process that keeps it busy.
        hasRisen && shift.level >= BUSY ? findingOf(HOST, item, shift, { strength: 0.6, seasonal }) : [],
      ),
    ];
    const notes = [
      ...highest(USE, allIn(use)),
      ...highest(THROTTLING, allIn(throttling)),
      ...highest(HOST, allIn(hosts)),
    ];
    const present = () => [
      ...presentLevels(scope, USE, use),
      ...presentLevels(scope, THROTTLING, throttling),
      ...presentLevels(scope, HOST, hosts),
    ];
    return report(scope, { trouble: "rising CPU use", kinds: ["cpu"], examined, findings, notes, answers, present });
  },
);

function busier({ item, shift, hasRisen, gain, seasonal }: Rise, limit: number | undefined): Finding | undefined {
  // Many runtimes can use only one core, whatever they are allowed.
  const capacity = Math.min(limit ?? 1, 1);
  if (!hasRisen || gain < NOTICEABLE * capacity) return undefined;
  const share = limit && shift.level / limit;
  let strength = strengthBetween(gain / capacity, NOTICEABLE, 1);
  if (share && share >= BUSY) strength = Math.max(strength, Math.min(1, share));
  if (share && share < ROOMY) strength = Math.min(strength, 0.5);
  const notes = [
    share ? { en: `${show.ratio(share)} of its limit`, zh: `已达上限的 ${show.ratio(share)}` } : undefined,
  ];
  return findingOf(USE, item, shift, { strength, notes, seasonal, threshold: limit });
}

function heldBack({ item, shift, hasRisen, gain, seasonal }: Rise): Finding | undefined {
  if (hasRisen && gain >= NOTICEABLE)
    return findingOf(THROTTLING, item, shift, { strength: strengthBetween(gain, NOTICEABLE, 0.8), seasonal });
  if (shift.level < ALWAYS_THROTTLED) return undefined;
  return findingOf(THROTTLING, item, { ...shift, onset: undefined, over: false }, { strength: UNUSUAL });
}
