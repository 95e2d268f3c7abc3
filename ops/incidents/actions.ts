import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import { type Address, sameChat } from "../../core/chat/address.ts";
import type { Directory } from "../../core/chat/directory.ts";
import { literal } from "../../core/chat/markdown.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import { post } from "../../core/outbox/post.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { audienceOf } from "../../core/sessions/audience.ts";
import { formatDuration, formatTime, later } from "../../core/util/clock.ts";
import type { Worded } from "../../core/util/language.ts";
import { cleanText, clip } from "../../core/util/text.ts";
import { coverAlerts } from "./alert-rows.ts";
import { actionsOf, titleOf } from "./cards/card.ts";
import type { ReviewConfig } from "./config.ts";
import { chronicle, isAcknowledged, lockIncident, saveIncident, sessionOf } from "./incidents.ts";
import type { Tracked } from "./news.ts";
import { review } from "./review/review.ts";
import { survey } from "./survey.ts";
import type { Incident, TIMELINE_KINDS } from "./tables.ts";
import { announce } from "./webhooks/announce.ts";

/** Somebody acting on an incident. Their own chat gets the returned words as its reply; the others get a notice. */
export type Doer = Actor & { from?: Address };

export interface Deed {
  kind: (typeof TIMELINE_KINDS)[number];
  text: string;
  say: Worded<string>;
}

/** Stores a person's change to a locked incident, tells its other chats, and brings its cards and timers up to date. */
export async function commitDeed(
  tx: Tx,
  config: ReviewConfig,
  incident: Incident,
  { from, ...actor }: Doer,
  { kind, text, say }: Deed,
) {
  await saveIncident(tx, incident);
  await chronicle(tx, incident, { kind, by: actor.name, text });
  if (kind === "acknowledged" || kind === "resolved") await announce(tx, config, kind, incident, actor);
  const session = await sessionOf(tx, incident);
  await post(tx, { to: await audienceOf(tx, session, from), kind: "notice", say, sessionId: session.id });
  await review(tx, config, incident.id);
  const details = { incident: incident.id, text };
  await audit(tx, { actor, action: `incident.${kind}`, sessionId: session.id, details });
  return say;
}

const alreadyOver =
  ({ id }: Incident): Worded<string> =>
  (t) =>
    t(`#${id} is already over.`, `#${id} 已经结束。`);

export async function acknowledge(
  tx: Tx,
  config: ReviewConfig,
  incident: Incident,
  doer: Doer,
): Promise<Worded<string>> {
  const { id, status, acknowledgedBy } = incident;
  if (status === "resolved") return alreadyOver(incident);
  if (isAcknowledged(incident)) {
    const first = literal(acknowledgedBy ?? "");
    return (t) => t(`${first} has already acknowledged #${id}.`, `#${id} 已由 ${first} 认领。`);
  }
  await coverAlerts(tx, id);
  const acknowledgedUntil = later(tx.now, config.incidents.ack_expires_after);
  const [who, until] = [literal(doer.name), formatTime(acknowledgedUntil, config.incidents.timezone)];
  const taken: Incident = {
    ...incident,
    status: status === "stale" ? "stale" : "acknowledged",
    acknowledgedAt: incident.acknowledgedAt ?? tx.now,
    acknowledgedBy: doer.name,
    acknowledgedUntil,
    pagedAt: null,
    // This answers a page that a silence holds back too, but chats that never had the card are still owed it.
    owes: incident.toldAt ? null : incident.owes,
  };
  // A stale incident stays stale: somebody looking at it is not news from its sender.
  return commitDeed(tx, config, taken, doer, {
    kind: "acknowledged",
    text: `until ${acknowledgedUntil.toISOString()}`,
    say: (t) =>
      t(
        `${who} acknowledged #${id}. If it still fires at ${until}, it pages again.`,
        `${who} 已认领 #${id}。若到 ${until} 仍未恢复，将再次通知。`,
      ),
  });
}

/** Given in the sender's own system, it answers for those alerts. The incident is taken once all that fires in it is. */
export async function acknowledgeAtSender(tx: Tx, config: ReviewConfig, id: number, rows: Tracked[]): Promise<void> {
  const [incident, source] = [await lockIncident(tx, id), rows[0]?.source];
  if (!incident || !source) return;
  const keys = rows.map(({ key }) => key);
  await coverAlerts(tx, id, keys);
  if ((await survey(tx, incident.id, tx.now)).unanswered > 0) return;
  await acknowledge(tx, config, incident, { id: `system:${source}`, name: source, role: "operator" });
}

export const endedBy = (incident: Incident, resolvedBy: string, resolvedAt: Date): Incident => ({
  ...{ ...incident, status: "resolved", resolvedAt, resolvedBy },
  ...{ owes: null, pagedAt: null, acknowledgedUntil: null, silencedUntil: null },
});

export async function resolve(tx: Tx, config: ReviewConfig, incident: Incident, doer: Doer): Promise<Worded<string>> {
  if (incident.status === "resolved") return alreadyOver(incident);
  const { id } = incident;
  const { active } = await survey(tx, id, tx.now);
  const [who, lasted] = [literal(doer.name), formatDuration(tx.now.getTime() - incident.startedAt.getTime())];
  const firing = active === 1 ? "1 alert is" : `${active} alerts are`;
  const warning: Worded<string> = (t) =>
    incident.status === "stale"
      ? t(" If it fires again, it reopens.", "若再次触发，将重新打开。")
      : t(
          ` ⚠️ ${firing} still firing, so the sender's next reminder reopens it. /silence ${id} 2h keeps it quiet.`,
          `⚠️ 仍有 ${active} 条告警未恢复，告警源下次提醒时将重新打开。可用 /silence ${id} 2h 静默。`,
        );
  return commitDeed(tx, config, endedBy(incident, doer.name, tx.now), doer, {
    kind: "resolved",
    text: `after ${lasted}, with ${active} of ${incident.alertCount} alerts not recovered`,
    say: (t) =>
      t(`${who} resolved #${id} after ${lasted}.`, `${who} 已解决 #${id}，历时 ${lasted}。`) +
      (active > 0 ? warning(t) : ""),
  });
}

/** The name of the person in the config whom `written` means, or the actor's own for `me`. */
export function assigneeNamed(directory: Directory, written: string, actor: Actor): string | undefined {
  const wanted = written.replace(/^@/, "").toLowerCase();
  if (wanted === "me" || wanted === "我") return directory.personOf(actor)?.name ?? actor.name;
  if (directory.people.has(written)) return written;
  return [...directory.people.keys()].find((name) => name.toLowerCase() === wanted);
}

export function noSuchPerson(directory: Directory, written: string): Worded<string> {
  const [name, hint] = [clip(written, 60), didYouMean(written, [...directory.people.keys()])];
  return (t) =>
    t(
      `"${name}" is nobody in the config.${hint} Give a name from [people], or "me".`,
      `配置中没有“${name}”。请使用 [people] 中的名字，或 me。`,
    );
}

/** Assigning is not acknowledging: paging goes on until somebody answers. */
export async function assign(
  tx: Tx,
  config: ReviewConfig,
  incident: Incident,
  doer: Doer,
  assignee: string,
): Promise<Worded<string>> {
  const { id } = incident;
  const [who, whom] = [literal(doer.name), literal(assignee)];
  if (incident.assignee === assignee)
    return (t) => t(`#${id} is already assigned to ${whom}.`, `#${id} 的负责人已是 ${whom}。`);
  const isSelf = assignee === assigneeNamed(tx.directory, "me", doer);
  const direct = isSelf ? [] : await tx.directory.resolve(tx, [`person:${assignee}`], tx.now);
  const say: Worded<string> = (t) => t(`${who} assigned #${id} to ${whom}.`, `${who} 已将 #${id} 指派给 ${whom}。`);
  await commitDeed(tx, config, { ...incident, assignee }, doer, { kind: "assigned", text: `to ${assignee}`, say });
  if (!isSelf && direct.length === 0) {
    return (t) =>
      say(t) +
      t(" They have no chat account in the config, so tell them yourself.", "对方未配置聊天账号，请自行通知。");
  }
  const session = await sessionOf(tx, incident);
  const told = await audienceOf(tx, session);
  await post(tx, {
    to: direct.filter((chat) => !told.some((other) => sameChat(chat, other))),
    kind: "notice",
    sessionId: session.id,
    say: (t) => ({
      card: { title: titleOf(incident, t), severity: incident.severity, actions: actionsOf(incident, t) },
      text: t(
        `${who} assigned this to you. /incident ${id} shows it.`,
        `${who} 已将此故障指派给你。发送 /incident ${id} 查看。`,
      ),
    }),
  });
  return say;
}

export const LONGEST_NOTE = 4000;

export const noteSchema = z
  .string()
  .overwrite(cleanText)
  .trim()
  .min(1, "must say something")
  .max(LONGEST_NOTE, `must be at most ${LONGEST_NOTE} characters; split it into several notes`);

export async function addNote(
  tx: Tx,
  config: ReviewConfig,
  incident: Incident,
  doer: Doer,
  text: string,
): Promise<Worded<string>> {
  const { id } = incident;
  const [who, note] = [literal(doer.name), literal(tx.redact(text))];
  await commitDeed(tx, config, incident, doer, {
    kind: "note",
    text,
    say: (t) => t(`${who} noted on #${id}: ${note}`, `${who} 在 #${id} 记录：${note}`),
  });
  return (t) => t(`Noted on #${id}.`, `已记录到 #${id}。`);
}
