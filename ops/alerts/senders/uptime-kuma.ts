import { z } from "zod";
import type { Callback } from "../../../core/chat/channel.ts";
import { type Alert, digestOf } from "../alert.ts";
import { parseJson, readBody } from "./body.ts";
import { labelsFrom, timeOf, word, words } from "./fields.ts";
import type { ParsedAlerts, Sender } from "./sender.ts";

const DOWN = 0;
const UP = 1;

const notification = z.object({
  msg: word,
  heartbeat: z.object({ status: z.int(), time: words, msg: words }).nullable(),
  monitor: z
    .object({
      id: word,
      name: word,
      type: words,
      tags: z.array(z.object({ name: word, value: words })).catch([]),
    })
    .nullable(),
});

async function readNotification({ headers, body }: Callback): Promise<unknown> {
  const type = headers["content-type"];
  if (!type?.startsWith("multipart/")) return readBody(body);
  const form = await new Response(new Uint8Array(body), { headers: { "content-type": type } }).formData();
  return parseJson(String(form.get("data")));
}

/** The test button and the notices that a certificate or a domain expires all come without a monitor. */
function readMessage(summary: string): ParsedAlerts {
  if (/\bTesting$/.test(summary)) return { test: summary };
  // Each reminder has another number of days.
  const subject = summary.replace(/ will (?:be )?expired? in .*$/i, "");
  const alert = { identity: digestOf(subject), name: subject, summary, labels: {}, neverResolves: true };
  return { alerts: [{ ...alert, status: "firing", severity: "warning" }] };
}

export const uptimeKuma: Sender = {
  datesEachEvent: true,
  async parse(request) {
    const { msg, heartbeat, monitor } = notification.parse(await readNotification(request));
    if (!heartbeat || !monitor) return readMessage(msg);
    // Pending and maintenance say neither that it is down nor that it is back.
    if (heartbeat.status !== DOWN && heartbeat.status !== UP) return {};
    const tags = Object.fromEntries(monitor.tags.map(({ name, value }) => [name, value ?? "true"]));
    const alert: Alert = {
      identity: digestOf(monitor.id),
      status: heartbeat.status === UP ? "resolved" : "firing",
      name: monitor.name,
      severity: "critical",
      summary: heartbeat.msg ?? msg,
      labels: labelsFrom({ monitor: monitor.id, type: monitor.type, ...tags }),
      [heartbeat.status === UP ? "endsAt" : "startsAt"]: timeOf(heartbeat.time) ?? timeOf(`${heartbeat.time}Z`),
    };
    return { alerts: [alert] };
  },
};
