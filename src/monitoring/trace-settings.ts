import { z } from "zod";
import { httpUrl } from "../../core/config/fields.ts";
import { type MonitoringSettings, OTLP_PROTOCOLS } from "./config.ts";

export interface TraceSettings {
  url: string;
  protocol: (typeof OTLP_PROTOCOLS)[number];
  headers: Record<string, string>;
  sampleRatio: number;
}

const SAMPLERS = ["always_on", "always_off", "traceidratio"] as const;
const RATIO_RULE = "must be a number from 0 to 1";

const protocolSchema = z.enum(OTLP_PROTOCOLS, "must be http/protobuf or http/json, which collectors take on port 4318");
const samplerSchema = z.enum(SAMPLERS, `must be one of ${SAMPLERS.join(", ")}`);
const ratioSchema = z.coerce.number(RATIO_RULE).min(0, RATIO_RULE).max(1, RATIO_RULE);

/** The config, then the standard variables. Undefined when traces are off; throws for a variable that cannot be used. */
export function traceSettings(config: MonitoringSettings, env: NodeJS.ProcessEnv): TraceSettings | undefined {
  function read<Value>(name: string, schema: z.ZodType<Value>): Value | undefined {
    const given = env[`OTEL_${name}`]?.trim();
    if (!given) return undefined;
    const { data, error } = schema.safeParse(given);
    if (error) throw new Error(`OTEL_${name} ${error.issues[0]?.message}.`);
    return data;
  }

  function url(): string | undefined {
    const own = config.traces_url;
    if (own) return new URL(own).pathname === "/" ? tracesUnder(own) : own;
    const exporters = read("TRACES_EXPORTER", z.string().toLowerCase());
    if (exporters && !exporters.includes("otlp")) return undefined;
    return (
      read("EXPORTER_OTLP_TRACES_ENDPOINT", httpUrl) ?? read("EXPORTER_OTLP_ENDPOINT", httpUrl.transform(tracesUnder))
    );
  }

  function sampleRatio(): number {
    // Every trace starts here, so there is no parent whose decision could be followed.
    const named = z.string().overwrite((name) => name.toLowerCase().replace(/^parentbased_/, ""));
    const sampler = read("TRACES_SAMPLER", named.pipe(samplerSchema));
    if (sampler === "traceidratio") return read("TRACES_SAMPLER_ARG", ratioSchema) ?? 1;
    return sampler === "always_off" ? 0 : 1;
  }

  const collector = read("SDK_DISABLED", z.string().toLowerCase()) === "true" ? undefined : url();
  if (!collector) return undefined;
  return {
    url: collector,
    protocol:
      config.traces_protocol ??
      read("EXPORTER_OTLP_TRACES_PROTOCOL", protocolSchema) ??
      read("EXPORTER_OTLP_PROTOCOL", protocolSchema) ??
      "http/protobuf",
    headers: config.traces_headers,
    sampleRatio: config.traces_sample_ratio ?? sampleRatio(),
  };
}

function tracesUnder(base: string): string {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/*$/, "/v1/traces");
  return url.href;
}
