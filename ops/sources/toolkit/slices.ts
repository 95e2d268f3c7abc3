import { SECOND_MS } from "../../../core/util/clock.ts";
import type { Period } from "./survey.ts";

/** Spans and lines reach a store in batches, so a request younger than this may seem to lack steps. */
const SETTLE_MS = 10 * SECOND_MS;
const SHORTEST_SLICE_MS = 20 * SECOND_MS;

/** How many slices the time since the alert gets, and where the past is divided, in seconds before the alert. */
interface Slicing {
  since: number;
  edges: number[];
}

/**
 * A store gives the newest items of a period, and the trouble may have begun seconds or twenty minutes before its
 * alert, so the slices grow with their age.
 */
export const FINE: Slicing = { since: 3, edges: [0, 15, 45, 90, 180, 360, 720, 1500, 2400, 3900] };
/** For where each slice costs many requests. */
export const COARSE: Slicing = { since: 1, edges: [0, 300, 3900] };

/** From the alert until now. The past that it is held against ends at `normalEndMs`, or else where it begins. */
export type Trouble = Period & { normalEndMs?: number };

/** The periods to take samples from, the newest first. */
export function slicesOf({ fromMs: sinceMs, toMs: nowMs, normalEndMs = sinceMs }: Trouble, slicing: Slicing): Period[] {
  const endMs = nowMs - SETTLE_MS;
  const startMs = Math.min(sinceMs, endMs);
  const count = Math.min(slicing.since, Math.ceil((endMs - startMs) / SHORTEST_SLICE_MS));
  const edges = [
    ...Array.from({ length: count }, (_, at) => Math.round(endMs - (at * (endMs - startMs)) / count)),
    ...slicing.edges.map((seconds) => startMs - seconds * SECOND_MS),
  ];
  return edges.slice(1).map((fromMs, at) => {
    const backMs = at < count ? 0 : Math.max(0, startMs - normalEndMs);
    return { fromMs: fromMs - backMs, toMs: (edges[at] ?? fromMs) - backMs };
  });
}

/** From the start of the oldest slice until now. */
export const slicedPeriod = (trouble: Trouble): Period => ({
  fromMs: slicesOf(trouble, FINE).at(-1)?.fromMs ?? trouble.fromMs,
  toMs: trouble.toMs,
});
