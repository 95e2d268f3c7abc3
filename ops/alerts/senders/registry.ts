import { z } from "zod";
import { type ConfigOf, tablesOf } from "../../../core/config/fields.ts";
import type { MonitoredConfig } from "../monitored.ts";
import { alertmanager } from "./alertmanager.ts";
import { aliyun } from "./aliyun.ts";
import { cloudwatch, cloudwatchSettings } from "./cloudwatch.ts";
import { datadog } from "./datadog.ts";
import { generic, genericSettings } from "./generic.ts";
import { grafana, grafanaSettings } from "./grafana.ts";
import { nightingale } from "./nightingale.ts";
import { pagerduty } from "./pagerduty.ts";
import { type Sender, type SourceKeys, sourceKeys } from "./sender.ts";
import { sentry } from "./sentry.ts";
import { uptimeKuma } from "./uptime-kuma.ts";
import { zabbix } from "./zabbix.ts";

/** For a sender that has no keys of its own. */
const usualSettings = <Type extends string>(type: Type) => z.strictObject({ type: z.literal(type), ...sourceKeys });

const SENDERS = [
  sender(usualSettings("alertmanager"), alertmanager),
  sender(usualSettings("aliyun"), aliyun),
  sender(cloudwatchSettings, cloudwatch),
  sender(usualSettings("datadog"), datadog),
  sender(genericSettings, generic),
  sender(grafanaSettings, grafana),
  sender(usualSettings("nightingale"), nightingale),
  sender(usualSettings("pagerduty"), pagerduty),
  sender(usualSettings("sentry"), sentry),
  sender(usualSettings("uptime_kuma"), uptimeKuma),
  sender(usualSettings("zabbix"), zabbix),
];

type SenderSchema = (typeof SENDERS)[number]["schema"];

/** One `[alert_sources.*]` table. */
export const alertSourceSchema = z.discriminatedUnion(
  "type",
  SENDERS.map(({ schema }) => schema) as [SenderSchema, ...SenderSchema[]],
);

export const alertSections = { alert_sources: tablesOf(alertSourceSchema) };

export type AlertsConfig = ConfigOf<typeof alertSections> & MonitoredConfig;

export function senderOf({ type }: SourceKeys): Sender {
  const found = SENDERS.find(({ schema }) => schema.shape.type.value === type);
  if (!found) throw new Error(`There is no alert source type "${type}".`);
  return found.sender;
}

function sender<Schema extends z.ZodType<SourceKeys>>(schema: Schema, sender: Sender<z.output<Schema>>) {
  return { schema, sender: sender as Sender };
}
