import { totalOf, valuesWithin } from "../../../../analysis/series.ts";
import { quantile } from "../../../../analysis/stats.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import type { Quantity } from "../../../../diagnosis/signals/quantity.ts";
import { strengthBetween } from "../../../../diagnosis/signals/strength.ts";
import { allIn, type Level, readResource, sameInstance } from "../survey/levels.ts";
import { type Present, presentLevels } from "../survey/present.ts";
import { diagnosticTool, nothingFound } from "../survey/scope.ts";
import { findingOf, highest, report } from "./findings.ts";
import { risesIn } from "./rises.ts";

const PAUSED: Quantity = { kind: "gc", title: { en: "Time in Full GC", zh: "Full GC 耗时占比" }, unit: "ratio" };

/** Shares of its time. A JVM that is paused for the second of them is in trouble, however long it has been so. */
const [NOTICEABLE, THRASHING] = [0.02, 0.3];
const LEAST_COLLECTIONS = 3;
const FULL_HEAP = 0.85;

const present = ({ values: [, now = 0] }: Level) => now;

export const checkGc = diagnosticTool(
  "check_gc",
  "Find JVMs that spend more time in Full GC, and how full the heap stays after collecting.",
  async (scope) => {
    const [shares, rates, heaps] = await Promise.all([
      readResource(scope, "fullGcShare", present),
      readResource(scope, "fullGcPerSecond", present),
      readResource(scope, "heapShare", (one) => (present(one) >= FULL_HEAP ? present(one) : 0)),
    ]);
    // Micrometer has no series for a kind of collection until the first one, so a heap alone shows a healthy JVM.
    const examined = allIn([...shares, ...heaps]);
    if (examined.length === 0) return nothingFound(scope, "JVM metrics");

    const rises = await risesIn(scope, shares, { factor: 2 });
    const findings = rises.flatMap(({ item, shift, hasRisen, gain }) => {
      const isBad = shift.level >= THRASHING || ((hasRisen || Number.isNaN(shift.before)) && gain >= NOTICEABLE);
      const [rate, heap] = [rates, heaps].map((read) => read.flatMap(({ close }) => close).find(sameInstance(item)));
      const collections = rate ? Math.round(totalOf(rate, shift.from, shift.to)) : 0;
      if (!isBad || collections < LEAST_COLLECTIONS) return [];

      // No scrape falls right after a collection, so the lowest reading stands for it.
      const kept = quantile(heap ? valuesWithin(heap, (shift.from + shift.to) / 2, shift.to) : [], 0);
      const notes = [
        { en: `${collections} collections`, zh: `共 ${collections} 次` },
        kept >= 0 && { en: `heap ${show.ratio(kept)} full after them`, zh: `回收后堆仍占 ${show.ratio(kept)}` },
      ];
      const strength = Math.max(strengthBetween(shift.level, NOTICEABLE, THRASHING), kept >= FULL_HEAP ? 0.8 : 0);
      return [findingOf(PAUSED, item, shift, { strength, notes })];
    });
    const notes = highest(PAUSED, allIn(shares));
    return report(scope, {
      ...{ trouble: "Full GC trouble", kinds: ["gc"], examined, findings, notes, answers: shares },
      // A JVM that has had no Full GC since it started has only its heap to show.
      present: () => [
        ...presentLevels(scope, PAUSED, heaps).flatMap(([series, heap]): Present[] =>
          Number.isNaN(heap) ? [] : [[series, 0]],
        ),
        ...presentLevels(scope, PAUSED, shares),
      ],
    });
  },
);
