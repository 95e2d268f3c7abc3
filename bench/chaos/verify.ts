import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Verdict } from "../../core/audit/verify.ts";
import type { MirrorLine } from "../../core/mirror/events.ts";
import { HEADERS } from "../servers.ts";
import { type Fleet, query } from "./fleet.ts";
import type { Traffic } from "./traffic.ts";

/** What was counted, and what is wrong with it. */
export interface Finding {
  counted: string;
  problems: string[];
}

const linesOf = (text: string) => text.split("\n").slice(0, -1);
const repeatsIn = <T>(items: T[]) => items.filter((item, at) => items.indexOf(item) < at);

/** A message may arrive twice under one id, and a reader drops the repeat. */
const distinct = ({ heard }: Traffic) => [...new Map(heard.map((body) => [body.id, body])).values()];

function messages(_fleet: Fleet, traffic: Traffic): Finding {
  const all = distinct(traffic);
  const answers = all.filter(({ kind, replyTo }) => kind === "answer" && replyTo);
  const problems = [...traffic.acknowledged].flatMap(([chat, ids]) => {
    const answered = answers.flatMap((answer) => (answer.chat === chat ? answer.replyTo : []));
    const at = [...ids, undefined].findIndex((id, place) => answered[place] !== id);
    return at < 0 ? [] : `In ${chat}, answer ${at + 1} is to ${answered[at]} and should be to ${ids[at]}.`;
  });
  const strange = [...traffic.statuses].filter((status) => ![0, 200, 202, 503].includes(status));
  const failed = answers.filter(({ text }) => !text.startsWith("re ")).length;
  return {
    counted: `${answers.length} messages answered, ${failed} of them with the model's failure; ${traffic.heard.length - all.length} repeats`,
    problems: [...problems, ...strange.map((status) => `A request was answered with ${status}.`)],
  };
}

async function alerts(fleet: Fleet, traffic: Traffic): Promise<Finding> {
  const stored = await query<{ name: string }>(fleet.postgres.url, "select name from alerts");
  const told = distinct(traffic).filter(({ chat }) => chat === "alerts");
  const problems = traffic.alerts.flatMap((name) => [
    ...(stored.filter((alert) => alert.name === name).length === 1 ? [] : [`${name} is not stored exactly once.`]),
    ...(told.some(({ text }) => text.includes(name)) || traffic.recovered.has(name)
      ? []
      : [`The chat never heard of ${name}.`]),
  ]);
  return { counted: `${traffic.alerts.length} alerts`, problems };
}

async function pages({ postgres, gateways }: Fleet, traffic: Traffic): Promise<Finding> {
  const incidents = await query<{ id: number; name: string; status: string }>(
    postgres.url,
    "select id, name, status from incidents join alerts on incident_id = id",
  );
  const policies = await fetch(`${gateways[0]?.url}/api/escalations`, { headers: HEADERS });
  const { items } = (await policies.json()) as { items: { running: { incidentId: number }[] }[] };
  const escalating = items.flatMap(({ running }) => running.map(({ incidentId }) => incidentId));
  const cards = traffic.heard.flatMap(({ chat, kind, card }) => (chat === "alerts" && kind === "alert" && card) || []);
  const firing = incidents.filter(({ name, status }) => !traffic.recovered.has(name) && status !== "acknowledged");
  const problems = [
    ...firing.flatMap(({ id }) => [
      ...(cards.some(({ title }) => title.startsWith(`#${id} `)) ? [] : [`#${id} fires, and no page was delivered.`]),
      ...(escalating.includes(id) ? [] : [`#${id} fires, and does not escalate.`]),
    ]),
    ...incidents.flatMap(({ id, name, status }) =>
      traffic.recovered.has(name) === (status === "resolved") ? [] : `#${id} is ${status}, against its sender's word.`,
    ),
    ...(firing.length === 0 ? ["No incident is left firing."] : []),
  ];
  return { counted: `${firing.length} unacknowledged firing incidents, each with a delivered page`, problems };
}

async function writes(fleet: Fleet): Promise<Finding> {
  const approvals = await query<{ id: string; state: string; name: string; outcome: string | null }>(
    fleet.postgres.url,
    `select approvals.id, approvals.state, approvals.request->'args'->>'name' as name, outcome->>'status' as outcome
     from approvals left join tool_jobs on approval_id = approvals.id`,
  );
  const made = linesOf(readFileSync(fleet.writesFile, "utf8"));
  const unmade = approvals.filter(({ name }) => !made.includes(name));
  const problems = [
    ...repeatsIn(made).map((name) => `The write ${name} was made twice.`),
    ...approvals.flatMap(({ id, state }) => (state === "pending" ? `The approval ${id} is still waiting.` : [])),
    ...unmade.flatMap(({ name, outcome }) =>
      outcome && outcome !== "ok" ? [] : `The write ${name} was not made, and nobody was told so.`,
    ),
    ...(made.length === 0 ? ["No write was made."] : []),
  ];
  const counted = `${made.length} writes for ${approvals.length} approvals, and ${unmade.length} reported as cut short`;
  return { counted, problems };
}

async function schedules(fleet: Fleet, traffic: Traffic): Promise<Finding> {
  const runs = await query<{ due: string; reports: string[] }>(
    fleet.postgres.url,
    `select due_at::text as due, array(select id::text from outbox where tag = runs.id) as reports
     from schedule_runs runs where state <> 'skipped'`,
  );
  const heard = distinct(traffic).flatMap(({ chat, id }) => (chat === "reports" ? id : []));
  const posted = runs.flatMap(({ reports }) => reports);
  const problems = [
    ...repeatsIn(runs.map(({ due }) => due)).map((due) => `The schedule ran twice for ${due}.`),
    ...runs.flatMap(({ due, reports }) => (reports.length > 1 ? `The run for ${due} reported twice.` : [])),
    ...heard.flatMap((id) => (posted.includes(id) ? [] : `The report ${id} belongs to no run.`)),
    ...posted.flatMap((id) => (heard.includes(id) ? [] : `The report ${id} did not arrive.`)),
    ...(heard.length === 0 ? ["No report arrived."] : []),
  ];
  return { counted: `${heard.length} reports from ${runs.length} scheduled runs`, problems };
}

function mirror({ gateways }: Fleet, { acknowledged }: Traffic): Finding {
  const copies = gateways.map(({ dataDir }) => {
    const files = readdirSync(join(dataDir, "mirror")).filter((name) => name.endsWith(".ndjson"));
    return files.sort().flatMap((name) => linesOf(readFileSync(join(dataDir, "mirror", name), "utf8")));
  });
  const [first = []] = copies.toSorted((a, b) => a.length - b.length);
  const events = first.map((line): MirrorLine => JSON.parse(line));
  const count = (ids: (string | undefined)[]) => ids.filter((id) => /^[mw]\d+$/.test(id ?? "")).length;
  const said = [...acknowledged.values()].flat().length;
  const holds = {
    "has no gap": events.every(({ seq }, at) => seq === at + 1),
    "is the same on both gateways": copies.every((copy) => first.every((line, at) => copy[at] === line)),
    "has each message once": count(events.map((event) => (event.type === "message.in" ? event.id : ""))) === said,
    "has each answer once":
      count(events.map((event) => (event.type === "message.out" && event.kind === "answer" ? event.replyTo : ""))) ===
      said,
  };
  const problems = Object.entries(holds).flatMap(([claim, isTrue]) => (isTrue ? [] : `Untrue: the mirror ${claim}.`));
  return { counted: `${events.length} mirror lines`, problems };
}

async function audit({ gateways }: Fleet): Promise<Finding> {
  const ask = async ({ url }: { url: string }) =>
    (await (await fetch(`${url}/api/audit/verify`, { headers: HEADERS })).json()) as Verdict;
  const verdicts = await Promise.all(gateways.map(ask));
  const problems = verdicts.flatMap((verdict) => (verdict.ok ? [] : `The audit log: ${JSON.stringify(verdict)}`));
  return { counted: `${verdicts[0]?.verified} audit entries`, problems };
}

export const verify = (fleet: Fleet, traffic: Traffic): Promise<Finding[]> =>
  Promise.all([messages, alerts, pages, writes, schedules, mirror, audit].map((check) => check(fleet, traffic)));
