import { isIP } from "node:net";
import { z } from "zod";
import { type ConfigOf, duration, httpUrl, tablesOf, text } from "../../core/config/fields.ts";
import { hostRule } from "../../core/net/hosts.ts";
import type { SourcesConfig } from "../sources/registry.ts";
import { parseAddress } from "./address.ts";

/** Stands for a range in an objective's queries. */
export const WINDOW = "$window";

const countQuery = text.includes(WINDOW, `must count over ${WINDOW}, as in sum(increase(jobs_total[${WINDOW}]))`);

const sloSchema = z
  .strictObject({
    objective: z
      .number()
      .gt(1, "must be a percentage, such as 99.9")
      .lt(100, "must be below 100, or there is no error budget")
      .describe("The percentage of events that must be good"),
    window: duration.prefault("30d").describe("The rolling period that the objective holds for"),
    service: text.optional().describe("Whose objective it is. Without queries, its standard request metrics are used"),
    good: countQuery.optional().describe(`PromQL that counts the good events in ${WINDOW}`),
    total: countQuery.optional().describe(`PromQL that counts all events in ${WINDOW}`),
    source: text.optional().describe("The Prometheus to ask; default: the first"),
  })
  .refine(
    ({ good, total, service }) => (good || total ? good && total : service),
    "needs both good and total, or only a service",
  );

export const address = z.string().refine(parseAddress, 'must be a host and port, such as "db.example.com:5432"');
export const hostName = z
  .string()
  .refine(
    (name) => hostRule.safeParse(name).data?.kind === "name" && !name.includes(":"),
    'must be a name, such as "example.com"',
  );
export const probedUrl = httpUrl.refine(
  (url) => !/^[^/]*\/\/[^/]*@/.test(url),
  "may not hold a user name or a password",
);

const targetSchema = z
  .strictObject({
    service: text.optional().describe("The service that it belongs to; default: the target's name"),
    http: probedUrl.optional().describe("A URL to get. With https, its certificate is probed too"),
    tcp: address.optional().describe("A host and port to connect to"),
    dns: hostName.optional().describe("A name to resolve"),
    certificate: address.optional().describe("A host and port that speaks TLS"),
  })
  .refine(
    ({ http, tcp, dns, certificate }) => http ?? tcp ?? dns ?? certificate,
    "needs http, tcp, dns or certificate",
  );

const dnsServer = z
  .string()
  .refine(
    (server) => isIP(parseAddress(server)?.host ?? server),
    'must be an IP address, such as "10.0.0.2" or "10.0.0.2:53"',
  );

const probesSchema = z.strictObject({
  allowed_hosts: z.array(hostRule).default([]).describe("What may be probed on request, besides the targets"),
  dns_servers: z.array(dnsServer).default([]).describe("Resolve names with these; default: as this machine does"),
  timeout: duration.prefault("3s").describe("How long one probe may take"),
  targets: tablesOf(targetSchema),
});

export const inspectionSections = { slos: tablesOf(sloSchema), probes: probesSchema.prefault({}) };

export type Slo = z.output<typeof sloSchema>;
export type ProbeSettings = z.output<typeof probesSchema>;
export type ProbeTarget = z.output<typeof targetSchema>;

export type InspectionConfig = ConfigOf<typeof inspectionSections> & SourcesConfig;
