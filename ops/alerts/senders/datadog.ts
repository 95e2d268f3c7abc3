import { z } from "zod";
import { type Alert, digestOf } from "../alert.ts";
import { readBody } from "./body.ts";
import { labelsFrom, labelsFromTags, severityOf, time, word, words } from "./fields.ts";
import type { Sender } from "./sender.ts";

const variable = words.transform((text) => (/^(\$[A-Z_]+|null)$/.test(text ?? "") ? undefined : text));
const list = variable.transform((text) => text?.split(",").map((tag) => tag.trim()) ?? []);

const event = z.object({
  monitor_id: word,
  transition: z.string("is missing; use the payload in examples/alerts/datadog-payload.json").min(1),
  scope: list,
  title: word,
  message: variable,
  type: variable,
  priority: variable,
  host: variable,
  tags: list,
  link: variable,
  date: time,
});

/** As in "[P1] [Triggered on {host:a}] Disk is full". */
const TITLE_PREFIX = /^(\[(P\d|TEST|(Re-)?(Triggered|Warn|No Data|Recovered|Renotify)[^\]]*)\]\s*)+/i;

export const datadog: Sender = {
  datesEachEvent: true,
  parse({ body }) {
    const { monitor_id, transition, scope, title, type, priority, host, tags, ...rest } = event.parse(readBody(body));
    if (TITLE_PREFIX.exec(title)?.[0].includes("[TEST]")) return { test: title };
    const isRecovered = transition === "Recovered";
    const usual = severityOf(priority?.startsWith("P") ? priority.replace("P2", "P1") : (type ?? "error"));
    const alert: Alert = {
      identity: digestOf([monitor_id, scope.sort()]),
      status: isRecovered ? "resolved" : "firing",
      name: title.replace(TITLE_PREFIX, "") || title,
      severity: usual === "critical" && (type === "warning" || /Warn|No Data/.test(transition)) ? "warning" : usual,
      description: rest.message?.replace(/^%%%\s*|\s*%%%$/g, ""),
      labels: { ...labelsFrom({ host }), ...labelsFromTags([...tags, ...scope.filter((tag) => tag !== "*")], ":") },
      url: rest.link,
      [isRecovered ? "endsAt" : "startsAt"]: rest.date,
    };
    return { alerts: [alert] };
  },
};
