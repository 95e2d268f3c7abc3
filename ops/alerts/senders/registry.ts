import { z } from "zod";
import { type ConfigOf, tablesOf } from "../../../core/config/fields.ts";
import { alertmanager, alertmanagerSettings } from "./alertmanager.ts";
import { aliyun, aliyunSettings } from "./aliyun.ts";
import { cloudwatch, cloudwatchSettings } from "./cloudwatch.ts";
import { datadog, datadogSettings } from "./datadog.ts";
import { generic, genericSettings } from "./generic.ts";
import { grafana, grafanaSettings } from "./grafana.ts";
import { nightingale, nightingaleSettings } from "./nightingale.ts";
import { pagerduty, pagerdutySettings } from "./pagerduty.ts";
import type { Sender, SourceKeys } from "./sender.ts";
import { sentry, sentrySettings } from "./sentry.ts";
import { uptimeKuma, uptimeKumaSettings } from "./uptime-kuma.ts";
import { zabbix, zabbixSettings } from "./zabbix.ts";

const SENDERS = [
  sender(alertmanagerSettings, alertmanager),
  sender(aliyunSettings, aliyun),
  sender(cloudwatchSettings, cloudwatch),
  sender(datadogSettings, datadog),
  sender(genericSettings, generic),
  sender(grafanaSettings, grafana),
  sender(nightingaleSettings, nightingale),
  sender(pagerdutySettings, pagerduty),
  sender(sentrySettings, sentry),
  sender(uptimeKumaSettings, uptimeKuma),
  sender(zabbixSettings, zabbix),
];

type SenderSchema = (typeof SENDERS)[number]["schema"];

/** One `[alert_sources.*]` table. */
export const alertSourceSchema = z.discriminatedUnion(
  "type",
  SENDERS.map(({ schema }) => schema) as [SenderSchema, ...SenderSchema[]],
);

export const alertSections = { alert_sources: tablesOf(alertSourceSchema) };

export type AlertsConfig = ConfigOf<typeof alertSections>;

export function senderOf({ type }: SourceKeys): Sender {
  const found = SENDERS.find(({ schema }) => schema.shape.type.value === type);
  if (!found) throw new Error(`There is no alert source type "${type}".`);
  return found.sender;
}

function sender<Schema extends z.ZodType<SourceKeys>>(schema: Schema, sender: Sender<z.output<Schema>>) {
  return { schema, sender: sender as Sender };
}
