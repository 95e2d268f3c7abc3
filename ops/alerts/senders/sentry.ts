import { z } from "zod";
import { type Alert, digestOf } from "../alert.ts";
import { readBody } from "./body.ts";
import { labelsFrom, severityOf, time, word, words } from "./fields.ts";
import { hmacProof } from "./proof.ts";
import type { Sender } from "./sender.ts";

const ISSUE_BEGINS = ["created", "unresolved"];
/** Older servers say "ignored" for "archived". One that escalates comes back as "unresolved". */
const ISSUE_ENDS = ["resolved", "archived", "ignored"];

const hook = z.object({ action: word, data: z.looseObject({}) });

/** Stack traces, requests and users are left behind: they hold personal data. */
const trouble = z.object({ title: word, level: words, culprit: words, web_url: words });
const tags = z.array(z.tuple([z.string(), words])).catch([]);
const event = trouble.extend({ issue_id: word, datetime: time, url: words, tags });
const issue = trouble.extend({ id: word, project: z.object({ slug: words }).nullish() });

const legacy = z.object({
  id: word,
  project: word,
  message: words,
  level: words,
  culprit: words,
  url: words,
  event: z.object({ title: words, tags }),
});

const metricAlert = z.object({
  description_text: words,
  web_url: words,
  metric_alert: z.object({
    date_started: time,
    date_closed: time,
    projects: z.array(z.string()).nullish(),
    alert_rule: z.object({ id: word, name: word }),
  }),
});

/** An issue, an alert about one of its events and its resolution share one identity. */
function aboutIssue(id: string, about: z.output<typeof trouble>, labels: Record<string, string | undefined>): Alert {
  return {
    identity: digestOf(["issue", id]),
    status: "firing",
    name: about.title,
    // Every exception is an "error" there, which alone should not wake anybody.
    severity: about.level === "error" ? "warning" : severityOf(about.level),
    summary: about.culprit,
    labels: labelsFrom({ issue: id, service: labels.service, env: labels.environment }),
    url: about.web_url,
  };
}

function readHook(resource: string | undefined, { action, data }: z.output<typeof hook>): Alert | undefined {
  if (resource === "event_alert") {
    const sent = event.parse(data.event);
    // An event has its project as a number. The name is only in its address.
    const service = /\/projects\/[^/]+\/([^/]+)\/events\//.exec(sent.url ?? "")?.[1];
    const alert = aboutIssue(sent.issue_id, sent, { service, ...Object.fromEntries(sent.tags) });
    return { ...alert, startsAt: sent.datetime, neverResolves: true };
  }
  if (resource === "issue" && [...ISSUE_BEGINS, ...ISSUE_ENDS].includes(action)) {
    const sent = issue.parse(data.issue);
    const alert = aboutIssue(sent.id, sent, { service: sent.project?.slug });
    return { ...alert, status: ISSUE_ENDS.includes(action) ? "resolved" : "firing" };
  }
  if (resource !== "metric_alert") return undefined;
  const { metric_alert: sent, description_text, web_url } = metricAlert.parse(data);
  return {
    identity: digestOf(["metric", sent.alert_rule.id]),
    status: action === "resolved" ? "resolved" : "firing",
    name: sent.alert_rule.name,
    severity: severityOf(action),
    summary: description_text,
    labels: labelsFrom({ service: sent.projects?.[0] }),
    url: web_url,
    startsAt: sent.date_started,
    endsAt: sent.date_closed,
  };
}

/** From the unsigned WebHooks plugin. */
function readLegacy(sent: unknown): Alert {
  const { id, project, message, url, event, ...rest } = legacy.parse(sent);
  const about = { ...rest, title: event.title ?? message ?? project, web_url: url };
  return { ...aboutIssue(id, about, { service: project, ...Object.fromEntries(event.tags) }), neverResolves: true };
}

export const sentry: Sender = {
  authenticate: ({ headers, body }, { secret }) => hmacProof(headers["sentry-hook-signature"], secret, body),
  parse({ headers, body }) {
    const resource = headers["sentry-hook-resource"];
    if (!resource) return { alerts: [readLegacy(readBody(body))] };
    const sent = hook.parse(readBody(body));
    if (resource === "installation" && sent.action === "created") return { test: "Sentry" };
    const alert = readHook(resource, sent);
    return { alerts: alert && [alert] };
  },
};
