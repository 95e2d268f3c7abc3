import { API_CHANNEL } from "../../core/chat/address.ts";
import { literal } from "../../core/chat/markdown.ts";
import { hasRole } from "../../core/chat/roles.ts";
import type { Command, CommandCall } from "../../core/commands/command.ts";
import { reply, type Saying } from "../../core/outbox/post.ts";
import { isSharedWith } from "../../core/sessions/audience.ts";
import {
  acknowledge,
  addNote,
  assign,
  assigneeNamed,
  type Doer,
  LONGEST_NOTE,
  noSuchPerson,
  noteSchema,
  resolve,
} from "./actions.ts";
import { incidentCard, viewOf } from "./cards/card.ts";
import type { CardConfig, ReviewConfig } from "./config.ts";
import { sessionOf } from "./incidents.ts";
import { listInChat } from "./listing.ts";
import { pickIncident } from "./pick.ts";
import { listEntries } from "./reports/lines.ts";
import { askForNarrative, draftPostmortem } from "./reports/postmortem.ts";
import { timelineOf } from "./reports/timeline.ts";
import { survey } from "./survey.ts";
import type { Incident } from "./tables.ts";

const ENTRIES_SHOWN = 5;
const LONGEST_ENTRY = 140;

/** A call that has found its incident. `args` no longer holds the number. */
type IncidentCall = CommandCall & { incident: Incident; doer: Doer };

export const incidentCommands = (config: ReviewConfig, hasModel: boolean, hasTeams: boolean): Command[] => [
  {
    name: "incidents",
    usage: hasTeams ? "[TEAM] [all]" : "[all]",
    summary: (t) => t("list the incidents that are not over", "列出未结束的故障"),
    role: "viewer",
    run: listInChat,
  },
  {
    name: "incident",
    usage: "[N]",
    summary: (t) => t("show an incident and its latest events", "查看故障及最新进展"),
    role: "viewer",
    run: onIncident((call) => show(call, config)),
  },
  {
    name: "ack",
    usage: "[N]",
    summary: (t) => t("take an incident on, and stop its paging", "认领故障，停止呼叫"),
    role: "operator",
    run: onOneIncident(({ tx, incident, doer }) => acknowledge(tx, config, incident, doer)),
  },
  {
    name: "resolve",
    usage: "[N]",
    summary: (t) => t("end an incident", "结束故障"),
    role: "operator",
    run: onOneIncident(({ tx, incident, doer }) => resolve(tx, config, incident, doer)),
  },
  {
    name: "assign",
    usage: "[N] PERSON|me",
    summary: (t) => t("give an incident to somebody", "指派故障负责人"),
    role: "operator",
    run: onIncident((call) => handOver(call, config)),
  },
  {
    name: "note",
    usage: "[#N] TEXT",
    freeText: true,
    summary: (t) => t("add to an incident's timeline", "在故障时间线上添加记录"),
    role: "viewer",
    run: onIncident((call) => note(call, config), { freeText: true }),
  },
  {
    name: "postmortem",
    usage: "[N]",
    summary: (t) => t("draft an incident's review", "起草故障复盘"),
    role: "viewer",
    run: onIncident((call) => postmortem(call, config, hasModel)),
  },
];

/** The reply belongs to the incident, whichever session the command came in, so quoting it means that incident. */
function onIncident(run: (call: IncidentCall) => Promise<Saying>, reading?: { freeText: boolean }): Command["run"] {
  return async (call) => {
    const picked = await pickIncident(call, reading);
    if ("refusal" in picked) return picked.refusal;
    const { tx, actor, origin } = call;
    const found = { ...call, incident: picked.incident, args: picked.rest, doer: { ...actor, from: origin } };
    const answer = await run(found);
    await reply(tx, origin, answer, (await maySpeak(found)) ? (picked.incident.sessionId ?? undefined) : undefined);
    return undefined;
  };
}

/** For a command that reads no more than the number. A further one may be the incident that was meant. */
const onOneIncident = (run: (call: IncidentCall) => Promise<Saying>): Command["run"] =>
  onIncident(async (call) => {
    if (!/^#?[\d０-９]+(?![\da-z])/i.test(call.args)) return run(call);
    return (t) =>
      t(
        "Nothing was done. Give one incident's number, by itself, and repeat the command for another.",
        "未执行任何操作。请只写一个故障编号；如有多个，请分别发送。",
      );
  });

/** What is said in an incident reaches all its chats, so a viewer has to be in one of them. */
const maySpeak = async ({ tx, actor, origin, incident }: IncidentCall): Promise<boolean> =>
  hasRole(actor.role, "operator") || isSharedWith(tx, await sessionOf(tx, incident), origin);

async function show({ tx, incident }: IncidentCall, config: CardConfig): Promise<Saying> {
  const view = await viewOf(tx, config, incident, await survey(tx, incident.id, tx.now));
  const latest = (await timelineOf(tx, config, incident, tx.now)).slice(-ENTRIES_SHOWN);
  return (t) => {
    const { card, text } = incidentCard(view)(t);
    const events = listEntries(latest, view.timeZone, t, LONGEST_ENTRY);
    return { card, text: `${text}\n\n**${t("Latest", "最新进展")}**\n\n${events}` };
  };
}

async function handOver({ tx, incident, doer, args }: IncidentCall, config: ReviewConfig): Promise<Saying> {
  const { id } = incident;
  if (!args)
    return (t) =>
      t(
        `To whom? Send /assign ${id} NAME, or /assign ${id} me.`,
        `指派给谁？请发送 /assign ${id} 名字，或 /assign ${id} me。`,
      );
  const assignee = assigneeNamed(tx.directory, args, doer);
  return assignee ? assign(tx, config, incident, doer, assignee) : (t) => literal(noSuchPerson(tx.directory, args)(t));
}

async function note(call: IncidentCall, config: ReviewConfig): Promise<Saying> {
  const { tx, incident, doer, args } = call;
  const { id } = incident;
  if (!(await maySpeak(call))) {
    return (t) =>
      t(`A viewer can add a note to #${id} only in one of its chats.`, `viewer 只能在 #${id} 所在的会话中添加记录。`);
  }
  const text = noteSchema.safeParse(args).data;
  if (text) return addNote(tx, config, incident, doer, text);
  return (t) =>
    t(
      `Send /note #${id} and then up to ${LONGEST_NOTE} characters.`,
      `请发送 /note #${id} 加上内容，最多 ${LONGEST_NOTE} 字。`,
    );
}

async function postmortem(call: IncidentCall, config: CardConfig, hasModel: boolean): Promise<Saying> {
  const { tx, incident, origin } = call;
  const draft = await draftPostmortem(tx, config, incident, tx.now);
  // An API client collects one reply, and would never see a second.
  if (!hasModel || origin.channel === API_CHANNEL) return draft;
  await askForNarrative(call, incident, draft);
  return (t) =>
    `${draft(t)}\n\n${t("I have asked the agent for a narrative, which follows here.", "已请智能体撰写经过，稍后发到这里。")}`;
}
