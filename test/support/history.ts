import type { Recording, startBackfilled } from "./backfill.ts";
import { tidyAfterTest } from "./cleanup.ts";
import { testClock } from "./dutyroom.ts";
import { startReportRoom } from "./reporter.ts";

export const DAY = 86_400;
const STEP = 240;

/** A value on a day, counted from the first report. Undefined leaves a gap. */
type Course = (day: number) => number | undefined;

export const from =
  (first: number, value: number | undefined, before: number | Course): Course =>
  (day) =>
    day >= first ? value : typeof before === "number" ? before : before(day);

/** Series from `daysBefore` the first report until `daysAfter` it. */
export function history(daysBefore: number, daysAfter: number) {
  const recording: Recording = { seconds: (daysBefore + daysAfter) * DAY, step: STEP, series: {} };
  function gauge(name: string, course: Course) {
    recording.series[name] = (ago) => course(daysAfter - ago / DAY);
  }
  function counter(name: string, perSecond: Course) {
    let total = 0;
    const totals = Array.from({ length: recording.seconds / STEP + 1 }, (_, at) => {
      const rate = perSecond((at * STEP) / DAY - daysBefore);
      total += STEP * (rate ?? 0);
      return rate === undefined ? undefined : total;
    });
    recording.series[name] = (ago) => totals[(recording.seconds - ago) / STEP];
  }
  function service(name: string, { failing = (() => 0) as Course, seconds = (() => 0.04) as Course } = {}) {
    const labels = `service="${name}",instance="${name}:80"`;
    const rate = (of: (day: number) => number) => (day: number) => (failing(day) === undefined ? undefined : of(day));
    gauge(`up{${labels}}`, () => 1);
    counter(
      `http_requests_total{${labels},code="200"}`,
      rate((day) => 10 * (1 - failing(day))),
    );
    counter(
      `http_requests_total{${labels},code="500"}`,
      rate((day) => 10 * failing(day)),
    );
    counter(`http_request_duration_seconds_count{${labels}}`, () => 10);
    counter(`http_request_duration_seconds_sum{${labels}}`, (day) => 10 * seconds(day));
  }
  function disk(host: string, used: Course, mountpoint = "/data") {
    const labels = `job="node",instance="${host}:9100"`;
    const of = `{${labels},mountpoint="${mountpoint}",fstype="ext4"}`;
    gauge(`up{${labels}}`, () => 1);
    gauge(`node_filesystem_size_bytes${of}`, (day) => (used(day) === undefined ? undefined : 1e12));
    gauge(`node_filesystem_avail_bytes${of}`, (day) => (used(day) === undefined ? undefined : 1e12 * (1 - used(day))));
  }

  async function serve(backfill: typeof startBackfilled) {
    const server = await backfill(new Date(Math.floor(Date.now() / 1000) * 1000), recording);
    tidyAfterTest(server.stop);
    return server.url;
  }
  const start = async (backfill: typeof startBackfilled, toml = "") =>
    reportsOnDays(daysAfter, `[sources.prom]\ntype = "prometheus"\nurl = "${await serve(backfill)}"\n${toml}`);
  return { gauge, counter, service, disk, serve, start };
}

/** The product, and its report on any day up to `lastDay`, which is today. Each follows on from the one before. */
export async function reportsOnDays(lastDay: number, toml: string) {
  const running = testClock();
  let setBackMs = lastDay * DAY * 1000;
  const clock = { ...running, now: () => new Date(running.now().getTime() - setBackMs) };
  const room = await startReportRoom({ clock, toml });
  const previous = new Map<string, string>();
  async function reportOn(day: number, playbook = "health") {
    setBackMs = (lastDay - day) * DAY * 1000;
    const report = await room.make({ playbook, previousId: previous.get(playbook) });
    previous.set(playbook, report.id);
    const section = (title: string) => report.brief.split("\n\n").find((part) => part.startsWith(`${title}:`)) ?? "";
    return { ...report, section, news: section("Since the last report") };
  }
  return { room, reportOn };
}
