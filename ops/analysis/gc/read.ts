import { eachLine, type Lines } from "../lines.ts";
import { type GcEvent, SIZE, toBytes } from "./event.ts";
import { LegacyReader } from "./legacy.ts";
import { UnifiedReader } from "./unified.ts";

const SIGNS = [
  ["G1", /Using G1|\[GC pause|\(G1 |G1 Evacuation/],
  ["ZGC", /Z Garbage Collector|\) (?:Garbage|Major|Minor) Collection \(|Pause Mark Start/],
  ["Shenandoah", /Using Shenandoah|Pause Init Mark|Pause Degenerated/],
  ["CMS", /Using Concurrent Mark Sweep|[[(]CMS|CMS-|\[GC \d+K\(\d+K\)|\+UseConcMarkSweepGC/],
  ["Parallel", /Using Parallel|PSYoungGen|\(Ergonomics\)|\+UseParallel(?:Old)?GC/],
  ["Serial", /Using Serial|Tenured|\+UseSerialGC/],
  // These young collectors also run beside another old one, which is believed first.
  ["CMS", /ParNew/],
  ["Serial", /DefNew/],
] as const;

export type Collector = (typeof SIGNS)[number][0] | "unknown";

export interface GcLog {
  collector: Collector;
  events: GcEvent[];
  /** Where the log's header states it. */
  maxHeapBytes?: number;
}

const MAX_HEAP = new RegExp(`-XX:MaxHeapSize=(\\d+)|Max Capacity: (${SIZE})`);
const LONGEST_LINE = 10_000;

export async function readGcLog(lines: Lines): Promise<GcLog> {
  const events: GcEvent[] = [];
  const legacy = new LegacyReader((event) => events.push(event));
  const unified = new UnifiedReader((event) => events.push(event));
  let surest: number = SIGNS.length;
  let maxHeapBytes: number | undefined;
  await eachLine(lines, (wholeLine) => {
    const line = wholeLine.slice(0, LONGEST_LINE);
    const sign = SIGNS.findIndex(([, pattern], at) => at < surest && pattern.test(line));
    if (sign >= 0) surest = sign;
    const max = MAX_HEAP.exec(line);
    if (max) maxHeapBytes = toBytes(max[2] ?? `${max[1]}B`);
    (/GC\(\d+\) |Allocation Stall \(/.test(line) ? unified : legacy).add(line);
  });
  legacy.finish();
  return { collector: SIGNS[surest]?.[0] ?? "unknown", events, maxHeapBytes };
}
