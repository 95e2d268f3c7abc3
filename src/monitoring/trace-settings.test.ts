import { expect, it } from "vitest";
import { monitoringSchema } from "./config.ts";
import { traceSettings } from "./trace-settings.ts";

const COLLECTOR = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:4318/otlp/" };

const read = (env: Record<string, string>, config = {}) => traceSettings(monitoringSchema.parse(config), env);

it("is off without a collector, or when a variable says so", () => {
  expect(read({ OTEL_EXPORTER_OTLP_ENDPOINT: " " })).toBeUndefined();
  expect(read({ ...COLLECTOR, OTEL_TRACES_EXPORTER: "none" })).toBeUndefined();
  expect(read({ OTEL_SDK_DISABLED: "TRUE" }, { traces_url: "http://127.0.0.1:4318" })).toBeUndefined();
});

it("takes the config before the variables", () => {
  const env = { ...COLLECTOR, OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.25" };
  expect(read(env)).toMatchObject({ url: "http://127.0.0.1:4318/otlp/v1/traces", sampleRatio: 0.25 });
  const config = { traces_url: "http://127.0.0.1:9/spans", traces_sample_ratio: 0 };
  expect(read(env, config)).toMatchObject({ url: config.traces_url, sampleRatio: 0 });
});

it.each([
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, "OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json"],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: "collector:4318" }, "OTEL_EXPORTER_OTLP_ENDPOINT must be a URL"],
  [{ OTEL_TRACES_SAMPLER: "traceidratio", OTEL_TRACES_SAMPLER_ARG: "10%" }, "ARG must be a number from 0 to 1"],
])("names the variable that it cannot use: %o", (env, complaint) => {
  expect(() => read({ ...COLLECTOR, ...env })).toThrow(complaint);
});
