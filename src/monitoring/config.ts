import { z } from "zod";
import { httpUrl, secret, text } from "../../core/config/fields.ts";

export const OTLP_PROTOCOLS = ["http/protobuf", "http/json"] as const;

export const monitoringSchema = z.strictObject({
  metrics_token: secret(text).optional().describe("A Bearer token that reads /metrics and nothing else"),
  public_metrics: z.boolean().default(false).describe("Let anyone who can reach the port read /metrics"),
  traces_url: httpUrl
    .optional()
    .describe("An OTLP/HTTP collector. With no path, /v1/traces is added. Default: OTEL_EXPORTER_OTLP_ENDPOINT"),
  traces_protocol: z.enum(OTLP_PROTOCOLS).optional().describe("Default: OTEL_EXPORTER_OTLP_PROTOCOL, else protobuf"),
  traces_headers: z
    .record(z.string().regex(/^[\w-]+$/, "is not a header name"), secret(text))
    .default({})
    .describe("Sent to the collector, and masked everywhere"),
  traces_sample_ratio: z.number().min(0).max(1).optional().describe("Default: OTEL_TRACES_SAMPLER, else 1"),
});

export type MonitoringSettings = z.output<typeof monitoringSchema>;
