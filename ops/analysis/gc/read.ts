import { eachLine, type Lines } from "../lines.ts";
import { WholeLines } from "../log-lines/wrappers.ts";
import { type GcEvent, SIZE, toBytes } from "./event.ts";
import { LegacyReader } from "./legacy.ts";
import { Shenandoah8Reader } from "./shenandoah-8.ts";
import { UnifiedReader } from "./unified.ts";

const SIGNS = [
  ["G1", /Using G1|\[GC pause|\(G1 |G1 Evacuation/],
  ["ZGC", /Z Garbage Collector|\) (?:Garbage|Major|Minor) Collection \(|Pause Mark Start/],
  ["Shenandoah", /Using Shenandoah|Pause Init Mark|Pause Degenerated|\[Pause Full|\+UseShenandoahGC/],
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
  /** It has no events, though it tells of collections. */
  isUnread: boolean;
}

const MAX_HEAP = new RegExp(`-XX:MaxHeapSize=(\\d+)|Max Capacity: (${SIZE})`);
/** Shenandoah gives a Full GC's cause on a line before it. */
const TRIGGER = /Trigger[^:]*: (?:(?:Ex|Im)plicit GC [Rr]equest \((.+)\)|Handle (Allocation Failure))?/;
/** HotSpot's, with tags or in formats that are not read, and OpenJ9's. */
const TELLS_OF_COLLECTION =
  /\d[BKMG]?(?:\(\d+%\))? ?-> ?\d+[BKMG]|GC\(\d+\) |\[(?:Full )?GC\b.*(?:secs|ms)\]|<gc-(?:start|end) /;
const LONGEST_LINE = 10_000;

export async function readGcLog(lines: Lines): Promise<GcLog> {
  const events: GcEvent[] = [];
  let trigger: string | undefined;
  const emit = (event: GcEvent) => events.push(event.full && !event.cause ? { ...event, cause: trigger } : event);
  const [legacy, shenandoah8, unified] = [new LegacyReader(emit), new Shenandoah8Reader(emit), new UnifiedReader(emit)];
  let surest: number = SIGNS.length;
  let maxHeapBytes: number | undefined;
  let tellsOfCollection = false;
  // A JVM in a container often logs to its standard output.
  const bare = new WholeLines<undefined>(({ line: wholeLine }) => {
    const line = wholeLine.slice(0, LONGEST_LINE);
    const sign = SIGNS.findIndex(([, pattern], at) => at < surest && pattern.test(line));
    if (sign >= 0) surest = sign;
    const max = MAX_HEAP.exec(line);
    if (max) maxHeapBytes = toBytes(max[2] ?? `${max[1]}B`);
    const triggered = TRIGGER.exec(line);
    if (triggered) trigger = triggered[1] ?? triggered[2];
    tellsOfCollection ||= TELLS_OF_COLLECTION.test(line);
    if (/GC\(\d+\) |Allocation Stall \(/.test(line)) return unified.add(line);
    legacy.add(line);
    shenandoah8.add(line);
  });
  await eachLine(lines, (line) => bare.add(line, undefined));
  bare.finish();
  legacy.finish();
  const isUnread = tellsOfCollection && events.length === 0;
  return { collector: SIGNS[surest]?.[0] ?? "unknown", events, maxHeapBytes, isUnread };
}
