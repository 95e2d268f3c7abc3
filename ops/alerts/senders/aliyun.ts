import { z } from "zod";
import { DAY_MS } from "../../../core/util/clock.ts";
import { type Alert, digestOf } from "../alert.ts";
import { parseJson, readBody } from "./body.ts";
import { labelMap, labelsFrom, labelsFromTags, severityOf, sorted, time, word, words } from "./fields.ts";
import type { Sender } from "./sender.ts";

/** An absent value comes as the text "null". */
const value = words.transform((text) => (text === "null" ? undefined : text));

/** Usually `{userId=1, instanceId=i-1}`, which is not JSON. */
const dimensions = z.preprocess((sent) => {
  if (typeof sent !== "string") return sent;
  if (sent.startsWith('{"')) return parseJson(sent);
  return sent === "null" ? {} : labelsFromTags(sent.replace(/^\{|\}$/g, "").split(/,\s*(?=[\w.-]+=)/), "=");
}, labelMap.optional());

const threshold = z.object({
  alertName: word,
  alertState: z.enum(["OK", "ALERT", "ALARM", "INSUFFICIENT_DATA"]),
  ruleId: value,
  userId: value,
  dimensions,
  triggerLevel: value,
  curValue: value,
  expression: value,
  instanceName: value,
  metricName: value,
  namespace: value,
  regionId: value,
  timestamp: time,
});

const event = z.object({
  severity: value,
  alert: z.object({
    alertStatus: z.enum(["TRIGGERED", "RESOLVED"]),
    dedupId: word,
    eventName: word,
    product: value,
    meta: z
      .object({
        sysEventMeta: z.object({ regionId: value, resourceId: value, instanceName: value, eventTime: time }).nullish(),
      })
      .nullish(),
  }),
});

function readThreshold(sent: unknown): Alert {
  const { alertName, alertState, dimensions = {}, metricName, curValue, expression, ...rest } = threshold.parse(sent);
  const reading = alertState === "INSUFFICIENT_DATA" ? alertState : curValue;
  return {
    identity: digestOf([rest.userId, rest.ruleId ?? alertName, sorted(dimensions)]),
    status: alertState === "OK" ? "resolved" : "firing",
    name: alertName,
    severity: severityOf(rest.triggerLevel),
    summary: [metricName, reading, expression && `(${expression})`].filter(Boolean).join(" "),
    labels: labelsFrom({
      instance: rest.instanceName,
      region: rest.regionId,
      product: rest.namespace,
      metric: metricName,
      ...dimensions,
    }),
    [alertState === "OK" ? "endsAt" : "startsAt"]: rest.timestamp,
  };
}

function readEvent(sent: unknown): Alert {
  const { severity, alert } = event.parse(sent);
  const { regionId, resourceId, instanceName, eventTime } = alert.meta?.sysEventMeta ?? {};
  return {
    identity: digestOf(alert.dedupId),
    status: alert.alertStatus === "RESOLVED" ? "resolved" : "firing",
    name: alert.eventName,
    severity: severityOf(severity),
    labels: labelsFrom({ instance: instanceName, resource: resourceId, region: regionId, product: alert.product }),
    startsAt: eventTime,
  };
}

export const aliyun: Sender = {
  datesEachEvent: true,
  remindsEveryMs: DAY_MS,
  parse({ body }) {
    const sent = z.looseObject({}).parse(readBody(body));
    return { alerts: [sent.alert ? readEvent(sent) : readThreshold(sent)] };
  },
};
