import type { Bounds } from "../../../../core/tools/signs.ts";
import { groupBy } from "../../../../core/util/collections.ts";
import type { Level } from "../../../analysis/log-lines/level.ts";
import { quantile } from "../../../analysis/stats.ts";
import { offThread } from "../../../analysis/threads.ts";
import type { Alerted } from "../../topology/alert-argument.ts";
import { deviations } from "../traces/deviations.ts";
import { boundsByService, nearTo } from "../traces/nearby.ts";
import { type Finding, inOrder, wellSampled } from "../traces/rise.ts";
import type { Path } from "../traces/turns.ts";
import { requestIdIn } from "./request-id.ts";
import { statementsOf } from "./statements.ts";

interface LogLine extends Bounds {
  timeMs: number;
  service: string;
  message: string;
  text: string;
  level?: Level;
  request?: string;
}

/** Every line of a period, the oldest first. */
export interface Stretch {
  fromMs: number;
  toMs: number;
  lines: LogLine[];
}

export interface LogSample {
  stretches: Stretch[];
  alert?: Alerted;
  sinceMs: number;
}

export interface LogComparison {
  /** The strongest first. */
  findings: Finding[];
  /** The services with enough requests, both old and new, for no finding to mean something. */
  examined: string[];
  requests: number;
}

/** A request that could not get an answer from something else tells nothing of its own code. */
const CALL_FAILED =
  /timed? ?out|deadline|refused|reset by|broken pipe|unreachable|unavailable|no \w+ available|no (healthy|live|route to|such host)|unknown ?host|(not|to|cannot) connect|circuit|bad gateway|too many (connections|requests|clients)|\bE(CONN|PIPE|NOTFOUND|AI_AGAIN)|超时|连接(失败|被拒)|拒绝连接|不可用/i;

const isComplaint = ({ level }: LogLine) => level === "warn" || level === "error" || level === "fatal";

/**
 * Finds the services in which requests begin to write other log statements than they did.
 * @offThread
 */
export function compareLogs({ stretches, alert, sinceMs }: LogSample): LogComparison {
  const all = stretches.flatMap(({ lines }) => lines);
  const isNear = nearTo(alert, all);
  const requests = stretches
    .flatMap((stretch) => wholeRequestsIn({ ...stretch, lines: stretch.lines.filter(isNear) }))
    .filter(({ lines }) => !lines.some((line) => isComplaint(line) && CALL_FAILED.test(line.text)))
    .sort((a, b) => a.timeMs - b.timeMs);
  const lines = requests.flatMap((request) => request.lines);
  const statements = statementsOf(requests.map((request) => request.lines));
  const paths = requests.map(({ id, timeMs, lines }): Path => {
    const steps = lines.map((line, order) => ({
      key: statements.get(line) ?? "",
      service: line.service,
      text: line.message,
      order,
      isError: isComplaint(line),
    }));
    return { request: id, timeMs, steps, endOrder: steps.length };
  });
  const bounds = boundsByService(lines);
  const findings = deviations(paths).map((finding) => ({ ...finding, ...bounds.get(finding.service) }));
  const reached = requests.map(({ timeMs, lines }) => ({ timeMs, services: lines.map(({ service }) => service) }));
  return { findings: inOrder(findings), examined: wellSampled(reached, sinceMs), requests: requests.length };
}

export const compareLogsOffThread = offThread(import.meta.url, compareLogs);

/** A request near either end of the stretch may have more lines outside it, and would seem to leave steps out. */
function wholeRequestsIn({ fromMs, toMs, lines }: Stretch) {
  const named = lines.map((line) => ({ line, id: line.request ?? requestIdIn(line.text) }));
  const requests = groupBy(named, ({ id }) => id).flatMap((own) => {
    const [id, timeMs = 0, endMs = 0] = [own[0]?.id, own[0]?.line.timeMs, own.at(-1)?.line.timeMs];
    return id ? [{ id, timeMs, endMs, lines: own.map(({ line }) => line) }] : [];
  });
  const lengthsMs = requests.map(({ timeMs, endMs }) => endMs - timeMs);
  const longMs = quantile(lengthsMs, 0.99);
  return requests.filter(({ timeMs, endMs }) => endMs - longMs > fromMs && timeMs + longMs < toMs);
}
