import type { Recording } from "./backfill.ts";

const MIB = 2 ** 20;

export interface Timeline {
  /** Seconds between scrapes. */
  step: number;
  /** How many scrapes there are, and how many of the last ones show the faults. */
  scrapes: number;
  faulty: number;
  /** How long before the backfill's end this fleet's last scrape is. */
  endsAgo: number;
}

/** A value at a scrape, counted from the last healthy one. */
type Course = (at: number) => number | undefined;

/** A fleet in which each service is named for what happens to it. */
export function fleet({ step, scrapes, faulty, endsAgo }: Timeline): Recording {
  const series: Recording["series"] = {};
  let seed = 1;
  const wobble = () => {
    seed = (seed * 48271) % 2147483647;
    return 0.9 + (0.2 * seed) / 2147483647;
  };
  const ticks = Array.from({ length: scrapes + 1 }, (_, at) => at - scrapes + faulty);
  const gauge = (name: string, course: Course) => {
    const values = ticks.map(course);
    series[name] = (ago) => values[scrapes - (ago - endsAgo) / step];
  };
  const counter = (name: string, perSecond: Course, resetAt?: number) => {
    let total = 0;
    gauge(name, (at) => {
      const rate = perSecond(at);
      total = (at === resetAt ? 0 : total) + (rate ?? 0) * step * wobble();
      return rate === undefined ? undefined : total;
    });
  };
  const turns = (before: number | undefined, after: number | undefined) => (at: number) => (at > 0 ? after : before);
  const ramps = (before: number, last: number) => (at: number) => before + ((last - before) * Math.max(0, at)) / faulty;
  const steady = (value: number) => () => value;
  const times = (a: Course, b: Course) => (at: number) =>
    a(at) === undefined ? undefined : (a(at) ?? 0) * (b(at) ?? 0);
  const of = (service: string, more = "", instance = 1) =>
    `service="${service}",instance="${service}:${instance}"${more}`;

  gauge('up{job="fleet"}', steady(1));

  const cpu = (service: string, cores: Course, resetAt?: number) =>
    counter(`process_cpu_seconds_total{${of(service)}}`, cores, resetAt);
  cpu("hog", turns(0.05, 0.95));
  cpu("always-busy", steady(0.9));
  cpu("doubled-idle", turns(0.01, 0.04));
  cpu("restarted", steady(0.2), 3);
  cpu("patchy", (at) => (at % 7 === 0 ? undefined : 0.2));
  counter(`process_cpu_seconds_total{${of("always-busy", "", 2)}}`, turns(undefined, 0.9));
  counter('process_cpu_seconds_total{app="a\\"$1.*",job="odd"}', steady(0.1));
  const pod = 'container="boxed",pod="boxed-1",job="kubelet"';
  counter(`container_cpu_cfs_periods_total{${pod}}`, steady(10));
  counter(`container_cpu_cfs_throttled_periods_total{${pod}}`, turns(0, 6));
  counter('node_cpu_seconds_total{job="node",instance="db1:9100",cpu="0",mode="idle"}', turns(0.7, 0.02));

  const memory = (service: string, mib: Course) =>
    gauge(`process_resident_memory_bytes{${of(service)}}`, times(mib, steady(MIB)));
  memory("leaky", ramps(100, 500));
  memory("stepped", turns(100, 300));
  memory("sawtooth", (at) => 200 + 40 * Math.abs(at % 5));
  memory("newborn", turns(undefined, 400));
  memory("restarted", () => 100 * wobble());
  gauge(`container_memory_working_set_bytes{${pod}}`, ramps(500 * MIB, 1000 * MIB));
  gauge(`container_spec_memory_limit_bytes{${pod}}`, steady(1024 * MIB));
  gauge('container_oom_events_total{container="killed",pod="killed-1"}', turns(0, 1));
  gauge(`process_start_time_seconds{${of("restarted")}}`, turns(1000, 2000));
  gauge(`process_start_time_seconds{${of("looping")}}`, (at) => 1000 + 100 * Math.ceil(Math.max(0, at) / 4));

  const disk = (host: string, used: Course, [free, size] = ["avail_bytes", "size_bytes"], fstype = "ext4") => {
    const labels = `{job="node",instance="${host}:9100",mountpoint="/data",fstype="${fstype}"}`;
    gauge(`node_filesystem_${free}${labels}`, (at) => 1e9 * (1 - (used(at) ?? 0)));
    gauge(`node_filesystem_${size}${labels}`, steady(1e9));
  };
  disk("filling", ramps(0.4, 0.8));
  disk("copied-to", turns(0.4, 0.6));
  disk("long-tight", steady(0.92));
  disk("image", steady(1), undefined, "squashfs");
  disk("many-files", turns(0.5, 1), ["files_free", "files"]);

  counter(`jvm_gc_collection_seconds_sum{${of("thrashing", ',gc="G1 Old Generation"')}}`, turns(0, 0.5));
  counter(`jvm_gc_collection_seconds_count{${of("thrashing", ',gc="G1 Old Generation"')}}`, turns(0, 2));
  counter(`jvm_gc_pause_seconds_sum{${of("spring", ',action="end of major GC"')}}`, turns(undefined, 0.2));
  counter(`jvm_gc_pause_seconds_count{${of("spring", ',action="end of major GC"')}}`, turns(undefined, 1));
  counter(`jvm_gc_pause_seconds_sum{${of("young", ',action="end of minor GC"')}}`, turns(0.01, 0.1));
  for (const [service, used] of Object.entries({ thrashing: turns(30, 96), young: steady(40) })) {
    gauge(`jvm_memory_used_bytes{${of(service, ',area="heap"')}}`, used);
    gauge(`jvm_memory_max_bytes{${of(service, ',area="heap"')}}`, steady(100));
  }

  const timed = (metric: string, labels: string, rate: Course, seconds: Course) => {
    counter(`${metric}_count{${labels}}`, rate);
    counter(`${metric}_sum{${labels}}`, times(rate, seconds));
  };
  const serves = (
    labels: string,
    { rate = steady(50) as Course, failing = steady(0) as Course, seconds = steady(0.02) as Course },
  ) => {
    counter(
      `http_requests_total{${labels},code="200"}`,
      times(rate, (at) => 1 - (failing(at) ?? 0)),
    );
    // A client library creates a series at its first use.
    counter(`http_requests_total{${labels},code="500"}`, (at) => times(rate, failing)(at) || undefined);
    timed("http_request_duration_seconds", labels, rate, seconds);
  };
  const CLIENT = "http_client_request_duration_seconds";
  serves(of("front"), { seconds: turns(0.04, 0.54) });
  serves(of("middle"), { seconds: turns(0.03, 0.53) });
  serves(of("slow"), { seconds: turns(0.02, 0.52) });
  for (const [le, rate] of Object.entries({ "0.1": turns(50, 0), "1": steady(50), "+Inf": steady(50) })) {
    counter(`http_request_duration_seconds_bucket{${of("slow", `,le="${le}"`)}}`, rate);
  }
  timed(CLIENT, of("front", ',peer_service="middle",code="200"'), steady(50), turns(0.03, 0.53));
  timed(CLIENT, of("middle", ',server_address="slow.shop.svc:80",code="200"'), steady(50), turns(0.02, 0.52));
  serves(of("stranded"), { failing: turns(0, 0.5) });
  timed(CLIENT, of("stranded", ',peer_service="dead",code="200"'), turns(25, 0), steady(0.01));
  timed(CLIENT, of("stranded", ',peer_service="dead",code="error"'), turns(undefined, 25), steady(0.01));
  serves(of("one-bad"), { failing: turns(0, 0.4) });
  serves(of("one-bad", "", 2), {});
  serves(of("flaky"), { failing: steady(0.03) });
  serves(of("quiet"), { rate: steady(0.2 / step), failing: turns(0, 0.5), seconds: turns(0.02, 0.2) });
  serves(of("idle"), { rate: steady(0) });
  serves(of("deserted"), { rate: turns(50, 2) });
  for (const [metric, service, good, bad] of [
    ["http_server_requests_seconds_count", "micrometer", 'status="200"', 'status="503"'],
    [
      "http_server_request_duration_seconds_count",
      "otel",
      'http_response_status_code="200"',
      'http_response_status_code="500"',
    ],
    ["grpc_server_handled_total", "grpc", 'grpc_code="OK"', 'grpc_code="Unavailable"'],
    ["http_requests_total", "not-found", 'code="200"', 'code="404"'],
  ] as const) {
    counter(`${metric}{${of(service, `,${good}`)}}`, steady(40));
    counter(`${metric}{${of(service, `,${bad}`)}}`, turns(0, 10));
  }
  const mesh = 'container="istio-proxy",reporter="destination",destination_service_name="meshed"';
  counter(`istio_requests_total{${mesh},response_code="200"}`, steady(40));
  counter(`istio_requests_total{${mesh},response_code="503"}`, turns(0, 10));

  const rollsOut = (service: string, old: Parameters<typeof serves>[1], young: Parameters<typeof serves>[1]) => {
    serves(of(service, ',version="v9"'), old);
    serves(of(service, ',version="v10"', 2), { rate: turns(undefined, 20), ...young });
  };
  rollsOut("canary-failing", {}, { failing: steady(0.3) });
  rollsOut("canary-slow", {}, { seconds: steady(0.3) });
  rollsOut("replaced", { rate: turns(20, undefined) }, { seconds: steady(0.3) });
  rollsOut("canary-fine", {}, {});
  rollsOut("canary-tiny", {}, { rate: turns(undefined, 0.4 / step), failing: steady(0.5) });
  rollsOut("canary-both", { failing: turns(0, 0.3) }, { failing: steady(0.3) });

  gauge("queue_depth", () => (endsAgo > 2 * 86_400 ? 10 : 40));
  gauge("not_a_number", steady(Number.NaN));
  return { seconds: endsAgo + scrapes * step, step, series };
}
