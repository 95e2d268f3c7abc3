const BUCKETS_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, Number.POSITIVE_INFINITY];

/** Durations by label set, written in Prometheus's text format. */
export class Durations {
  readonly #series = new Map<string, { count: number; sum: number; buckets: number[] }>();

  observe(labels: string, seconds: number) {
    const series = this.#series.get(labels) ?? { count: 0, sum: 0, buckets: BUCKETS_SECONDS.map(() => 0) };
    this.#series.set(labels, {
      count: series.count + 1,
      sum: series.sum + seconds,
      buckets: BUCKETS_SECONDS.map((limit, at) => (series.buckets[at] ?? 0) + Number(seconds <= limit)),
    });
  }

  asCounter(name: string): string[] {
    return [`# TYPE ${name} counter`, ...[...this.#series].map(([labels, { count }]) => `${name}{${labels}} ${count}`)];
  }

  asHistogram(name: string): string[] {
    const lines = [...this.#series].flatMap(([labels, { count, sum, buckets }]) => [
      ...BUCKETS_SECONDS.map(
        (limit, at) => `${name}_bucket{${labels},le="${Number.isFinite(limit) ? limit : "+Inf"}"} ${buckets[at]}`,
      ),
      `${name}_sum{${labels}} ${sum}`,
      `${name}_count{${labels}} ${count}`,
    ]);
    return [`# TYPE ${name} histogram`, ...lines];
  }
}

export function processMetrics(): string[] {
  const { user, system } = process.cpuUsage();
  return [
    `process_cpu_seconds_total ${(user + system) / 1e6}`,
    `process_resident_memory_bytes ${process.memoryUsage.rss()}`,
    `process_start_time_seconds ${performance.timeOrigin / 1000}`,
  ];
}
