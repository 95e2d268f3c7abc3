import { findingOf, highest, type Quantity, report } from "./findings.ts";
import { type Measured, readResource, usualAmong } from "./resources.ts";
import { findRise, grewBy, type Matters, strengthBetween } from "./rise.ts";
import { diagnosticTool, nothingFound } from "./scope.ts";

const USE: Quantity = { kind: "cpu", title: { en: "CPU", zh: "CPU 用量" }, unit: "cores" };
const THROTTLING: Quantity = { kind: "cpu", title: { en: "CPU throttling", zh: "CPU 限流比例" }, unit: "ratio" };
const HOST: Quantity = { kind: "cpu", title: { en: "Host CPU", zh: "主机 CPU" }, unit: "ratio" };

const LEAST_CORES = 0.15;
const LEAST_THROTTLED = 0.15;
const BUSY_HOST = 0.85;

export const checkCpu = diagnosticTool(
  "check_cpu",
  "Find processes, containers and hosts whose CPU use or throttling has risen.",
  async (scope) => {
    const [use, throttling, hosts] = await Promise.all([
      readResource(scope, "cpuCores"),
      readResource(scope, "throttledShare"),
      readResource(scope, "hostCpuShare"),
    ]);
    const examined = [...use, ...throttling, ...hosts];
    if (examined.length === 0) return nothingFound(scope, "CPU metrics");

    const check = (quantity: Quantity, all: Measured[], matters: Matters, strengthAt: (gain: number) => number) =>
      all.flatMap((one) => {
        // With no past of its own, a new instance is held against its service's other instances.
        const rise = findRise(one, scope.window, (level, before) =>
          matters(level, Number.isNaN(before) ? usualAmong(all, one, scope.window) : before),
        );
        return rise ? [findingOf(quantity, one, rise, { strength: strengthAt(rise.level - (rise.before || 0)) })] : [];
      });
    const saturates: Matters = (level, before) => level >= BUSY_HOST && grewBy(1.25, 0.2)(level, before);
    const findings = [
      ...check(USE, use, grewBy(2, LEAST_CORES), (gain) => strengthBetween(gain, LEAST_CORES, 1)),
      ...check(THROTTLING, throttling, grewBy(2, LEAST_THROTTLED), (gain) =>
        strengthBetween(gain, LEAST_THROTTLED, 0.8),
      ),
      // A busy host says less than the process that keeps it busy.
      ...check(HOST, hosts, saturates, () => 0.5),
    ];
    const notes = [...highest(USE, use), ...highest(THROTTLING, throttling), ...highest(HOST, hosts)];
    return report(scope, { trouble: "rising CPU use", kinds: ["cpu"], examined, findings, notes });
  },
);
