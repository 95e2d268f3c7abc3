import { z } from "zod";
import { cleanText } from "../../../core/util/text.ts";
import { ALERT_SEVERITIES, type Alert, type AlertSeverity, digestOf } from "../alert.ts";
import { parseJson, peekBody, readBody } from "./body.ts";
import { labelsFrom, time, word, words } from "./fields.ts";
import { type Sender, sourceKeys } from "./sender.ts";
import { confirmSubscription, snsEnvelope, snsKeys, snsProof } from "./sns.ts";

export const cloudwatchSettings = z.strictObject({
  type: z.literal("cloudwatch"),
  ...sourceKeys,
  ...snsKeys,
  severity: z.enum(ALERT_SEVERITIES).default("critical").describe("For its alarms, which have none of their own"),
});

const alarm = z.object({
  AlarmName: word,
  AlarmArn: word,
  AlarmDescription: words,
  NewStateValue: z.enum(["ALARM", "OK", "INSUFFICIENT_DATA"]),
  NewStateReason: words,
  StateChangeTime: time,
  OKActions: z.array(z.unknown()).nullish(),
  Trigger: z
    .object({
      MetricName: words,
      Namespace: words,
      Dimensions: z.array(z.object({ name: word, value: words })).nullish(),
    })
    .nullish(),
});

function readAlarm(sent: unknown, severity: AlertSeverity): Alert {
  const { AlarmName, AlarmArn, NewStateValue, StateChangeTime, Trigger, ...rest } = alarm.parse(sent);
  const [, partition, , region, account] = AlarmArn.split(":");
  const dimensions = Object.fromEntries(Trigger?.Dimensions?.map(({ name, value }) => [name, value]) ?? []);
  const page = `https://console.aws.amazon.com/cloudwatch/home?region=${region}#alarmsV2:alarm/`;
  return {
    identity: digestOf(AlarmArn),
    // Missing data is not a recovery.
    status: NewStateValue === "OK" ? "resolved" : "firing",
    name: AlarmName,
    severity: NewStateValue === "INSUFFICIENT_DATA" && severity === "critical" ? "warning" : severity,
    summary: rest.NewStateReason,
    description: rest.AlarmDescription,
    labels: labelsFrom({
      region,
      account,
      aws_namespace: Trigger?.Namespace,
      metric: Trigger?.MetricName,
      ...dimensions,
    }),
    url: partition === "aws" ? page + encodeURIComponent(cleanText(AlarmName)) : undefined,
    [NewStateValue === "OK" ? "endsAt" : "startsAt"]: StateChangeTime,
    neverResolves: rest.OKActions?.length === 0,
  };
}

export const cloudwatch: Sender<z.output<typeof cloudwatchSettings>> = {
  datesEachEvent: true,
  authenticate({ body }, settings) {
    const envelope = snsEnvelope.safeParse(peekBody(body)).data;
    return envelope ? snsProof(envelope, settings) : "absent";
  },
  async parse({ body }, settings) {
    const sent = readBody(body);
    const envelope = snsEnvelope.safeParse(sent).data;
    // Raw message delivery leaves the envelope out.
    if (!envelope) return { alerts: [readAlarm(sent, settings.severity)] };
    if (envelope.Type === "UnsubscribeConfirmation") {
      throw new Error(`The subscription to ${envelope.TopicArn} was ended. Subscribe again to get its alarms.`);
    }
    if (envelope.Type === "SubscriptionConfirmation") {
      await confirmSubscription(envelope, settings);
      return { test: envelope.TopicArn };
    }
    // "Publish message" in the SNS console sends plain words.
    if (!envelope.Message.trimStart().startsWith("{")) return { test: envelope.Message };
    return { alerts: [readAlarm(parseJson(envelope.Message), settings.severity)] };
  },
};
