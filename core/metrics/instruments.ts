import { Counter, Gauge, Histogram, type Registry } from "prom-client";

/** From a quick query to the longest run. */
const BUCKETS_SECONDS = [0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 180, 600];

/** Makes metrics whose names start with `dutyroom_`. */
export function instrumentsIn(registry: Registry) {
  const describe = <Label extends string>(name: string, help: string, labelNames: Label[]) => ({
    name: `dutyroom_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  return {
    counter: <Label extends string>(name: string, help: string, ...labels: Label[]) =>
      new Counter(describe(`${name}_total`, help, labels)),
    gauge: <Label extends string>(name: string, help: string, ...labels: Label[]) =>
      new Gauge(describe(name, help, labels)),
    seconds: <Label extends string>(name: string, help: string, ...labels: Label[]) =>
      new Histogram({ ...describe(`${name}_seconds`, help, labels), buckets: BUCKETS_SECONDS }),
  };
}

export type Instruments = ReturnType<typeof instrumentsIn>;
