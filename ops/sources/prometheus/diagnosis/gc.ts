import { pointsOf, valuesOf } from "../../../analysis/series.ts";
import { quantile } from "../../../analysis/stats.ts";
import { show } from "./figures.ts";
import { findingOf, highest, type Quantity, report } from "./findings.ts";
import { readResource, sameInstance } from "./resources.ts";
import { findRise, grewBy, strengthBetween } from "./rise.ts";
import { diagnosticTool, nothingFound } from "./scope.ts";
import { totalOf } from "./traffic.ts";

const PAUSED: Quantity = { kind: "gc", title: { en: "Time in Full GC", zh: "Full GC 耗时占比" }, unit: "ratio" };

const LEAST_SHARE = 0.02;
/** A JVM that is paused this much is in trouble, however long it has been so. */
const THRASHING = 0.3;
const LEAST_COLLECTIONS = 3;
const FULL_HEAP = 0.85;

export const checkGc = diagnosticTool(
  "check_gc",
  "Find JVMs that spend more time in Full GC, and how full the heap stays after collecting.",
  async (scope) => {
    const [shares, rates, heaps] = await Promise.all([
      readResource(scope, "fullGcShare"),
      readResource(scope, "fullGcPerSecond"),
      readResource(scope, "heapShare"),
    ]);
    // Micrometer has no series for a kind of collection until the first one, so a heap alone shows a healthy JVM.
    const examined = [...shares, ...heaps];
    if (examined.length === 0) return nothingFound(scope, "JVM metrics");

    const findings = shares.flatMap((one) => {
      const rise = findRise(
        one,
        scope.window,
        (level, before) => level >= THRASHING || grewBy(2, LEAST_SHARE)(level, before),
      );
      const [rate, heap] = [rates.find(sameInstance(one)), heaps.find(sameInstance(one))];
      if (!rise || !rate) return [];
      const collections = Math.round(totalOf(rate, rise.from, rise.to));
      if (collections < LEAST_COLLECTIONS) return [];

      // No scrape falls right after a collection, so the lowest reading stands for it.
      const during = heap
        ? pointsOf(heap).filter(({ time }) => time >= (rise.from + rise.to) / 2 && time <= rise.to)
        : [];
      const kept = quantile(valuesOf(during), 0);
      const notes = [
        { en: `${collections} collections`, zh: `共 ${collections} 次` },
        kept >= 0 && { en: `heap ${show.ratio(kept)} full after them`, zh: `回收后堆仍占 ${show.ratio(kept)}` },
      ];
      const strength = Math.max(strengthBetween(rise.level, LEAST_SHARE, THRASHING), kept >= FULL_HEAP ? 0.8 : 0);
      return [findingOf(PAUSED, one, rise, { strength, notes })];
    });
    return report(scope, {
      trouble: "Full GC trouble",
      kinds: ["gc"],
      examined,
      findings,
      notes: highest(PAUSED, shares),
    });
  },
);
