import { z } from "zod";
import { type Alert, digestOf } from "../alert.ts";
import { UNNAMED } from "../names.ts";
import { parseJson, readBody } from "./body.ts";
import { labelsFrom, word, words } from "./fields.ts";
import type { Sender } from "./sender.ts";

/** A macro that does not apply arrives as its own name. */
const macro = words.transform((text) => (/^(\{[$A-Z][A-Z._]*\}|\*UNKNOWN\*)$/.test(text ?? "") ? undefined : text));

/** The fields of examples/alerts/zabbix-media-type.yaml. */
const event = z.object({
  event_id: word.transform((id) => macro.parse(id)),
  event_value: macro,
  event_name: macro,
  severity: macro,
  is_update: macro,
  acknowledged: macro,
  trigger_id: macro,
  description: macro,
  data: macro,
  host: macro,
  host_ip: macro,
  tags: macro.transform((json) => parseJson(json ?? "[]")).pipe(z.array(z.object({ tag: word, value: words }))),
  zabbix_url: macro,
});

/** Not classified, information, warning, average, high, disaster. */
const SEVERITIES = ["warning", "info", "warning", "warning", "critical", "critical"] as const;

export const zabbix: Sender = {
  parse({ body }) {
    const { event_id, event_value, trigger_id, host, zabbix_url, ...rest } = event.parse(readBody(body));
    // The test dialog expands no macros.
    if (!event_id) return { test: "Zabbix" };
    const isUpdate = rest.is_update === "1";
    const isProblem = z.object({ event_value: z.enum(["0", "1"]) }).parse({ event_value }).event_value === "1";
    // It is about a problem that is over, and the trigger may have fired again since.
    if (isUpdate && !isProblem) return {};
    const isAcknowledged = isUpdate && rest.acknowledged === "Yes";
    const alert: Alert = {
      // Not the event, which is new each time, so that flapping shows.
      identity: digestOf(trigger_id ? [trigger_id, host] : event_id),
      status: isAcknowledged ? "acknowledged" : isProblem ? "firing" : "resolved",
      ...(isUpdate && { isEdit: true }),
      name: rest.event_name ?? UNNAMED,
      severity: SEVERITIES[Number(rest.severity)] ?? "warning",
      summary: rest.data,
      description: rest.description,
      labels: labelsFrom({
        ...Object.fromEntries(rest.tags.map(({ tag, value }) => [tag, value ?? "true"])),
        host,
        ip: rest.host_ip,
      }),
      url: zabbix_url && `${zabbix_url.replace(/\/$/, "")}/tr_events.php?triggerid=${trigger_id}&eventid=${event_id}`,
    };
    return { alerts: [alert] };
  },
};
