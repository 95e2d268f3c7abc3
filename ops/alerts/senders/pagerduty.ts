import { randomUUID } from "node:crypto";
import { z } from "zod";
import { sameSecret } from "../../../core/util/secrets.ts";
import { type Alert, digestOf } from "../alert.ts";
import { peekBody, readBody } from "./body.ts";
import { labelsFrom, severityOf, time, word, words } from "./fields.ts";
import type { Sender } from "./sender.ts";

const credential = z.object({ routing_key: z.string() });

const trigger = z.object({
  event_action: z.literal("trigger"),
  dedup_key: words.transform((key) => key ?? randomUUID()),
  payload: z.object({
    summary: word,
    source: words,
    severity: words,
    timestamp: time,
    component: words,
    group: words,
    class: words,
    custom_details: z.unknown().optional(),
  }),
  client_url: words,
  links: z.array(z.object({ href: words })).catch([]),
});

const event = z.discriminatedUnion("event_action", [
  trigger,
  z.object({ event_action: z.enum(["acknowledge", "resolve"]), dedup_key: word }),
]);

function readEvent(sent: z.output<typeof event>): Alert {
  const identity = digestOf(sent.dedup_key);
  if (sent.event_action !== "trigger") {
    const status = sent.event_action === "resolve" ? "resolved" : "acknowledged";
    return { identity, status, name: sent.dedup_key, severity: "info", labels: {} };
  }
  const { summary, severity, timestamp, custom_details: details, ...labels } = sent.payload;
  return {
    identity,
    status: "firing",
    name: summary,
    severity: severityOf(severity),
    description: typeof details === "string" ? details : JSON.stringify(details ?? undefined),
    labels: labelsFrom(labels),
    url: sent.links[0]?.href ?? sent.client_url,
    startsAt: timestamp,
  };
}

export const pagerduty: Sender = {
  authenticate: ({ body }, { secret }) =>
    sameSecret(credential.safeParse(peekBody(body)).data?.routing_key, secret) ? "valid" : "absent",
  parse({ body }) {
    const sent = event.parse(readBody(body));
    return {
      alerts: [readEvent(sent)],
      reply: { status: 202, body: { status: "success", message: "Event processed", dedup_key: sent.dedup_key } },
    };
  },
};
