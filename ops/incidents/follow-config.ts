import { and, eq, ne, notInArray, sql } from "drizzle-orm";
import { formatAddress, sameChat } from "../../core/chat/address.ts";
import { literal } from "../../core/chat/markdown.ts";
import { SECOND_MS } from "../../core/clock.ts";
import { relaxPages } from "../../core/outbox/live-pages.ts";
import { post } from "../../core/outbox/post.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime.ts";
import { audienceOf } from "../../core/sessions/audience.ts";
import { sessionChats } from "../../core/sessions/tables.ts";
import type { OpsConfig } from "../config.ts";
import { commitDeed, endedBy } from "./actions.ts";
import { isActive } from "./alert-rows.ts";
import { viewOf } from "./cards/card.ts";
import { chronicle, lockIncident, saveIncident, sessionOf } from "./incidents.ts";
import { presentNameOf } from "./renamed-sources.ts";
import { review } from "./review/review.ts";
import { survey } from "./review/survey.ts";
import { chatsFor, postCardToNewChats } from "./review/telling.ts";
import { policiesAfter, routerFor, routingDigest } from "./routing.ts";
import { alerts, type Incident, incidents } from "./tables.ts";

const CONFIG = { id: "system:config", name: "config", role: "operator" } as const;

/** One gateway at a time does it, so while gateways differ in their configs, an incident does not swing between them. */
export function followConfig(runtime: Runtime, config: OpsConfig): void {
  const { db, directory, log, background } = runtime;
  const digest = routingDigest(config, directory);
  const isBehind = and(ne(incidents.status, "resolved"), sql`${incidents.routedUnder} is distinct from ${digest}`);
  background.add({
    name: "incidents:config",
    everyMs: 2 * SECOND_MS,
    exclusive: true,
    async run() {
      for (const { id } of await db.select({ id: incidents.id }).from(incidents).where(isBehind)) {
        await transact(runtime, (tx) => reroute(runtime, tx, config, id)).catch((err) =>
          log.error({ err, incident: id }, "Could not route an incident by the present config; it will be tried again"),
        );
      }
    },
  });
}

async function reroute(runtime: Runtime, tx: Tx, config: OpsConfig, id: number): Promise<void> {
  const before = await lockIncident(tx, id);
  if (!before || before.status === "resolved") return;
  const route = routerFor(config);
  const rows = await tx
    .select({ source: alerts.source, alert: alerts.alert })
    .from(alerts)
    .where(and(eq(alerts.incidentId, id), isActive));
  const routes = rows
    .map(({ source, alert }) => ({ ...route(presentNameOf(runtime, config, source), alert), severity: alert.severity }))
    .filter(({ dropped }) => !dropped);
  const incident = { ...before, routedUnder: routingDigest(config, tx.directory) };
  if (rows.length === 0) return saveIncident(tx, incident);
  if (routes.length === 0) return close(tx, config, incident);

  // What a source that is gone once chose cannot be worked out again, so it stands as far as it still can.
  const isOrphaned = rows.some(({ source }) => !Object.hasOwn(config.alert_sources, source));
  const keptTargets = isOrphaned ? before.targets.filter((target) => !tx.directory.problemWithTarget(target)) : [];
  const keptPolicies = isOrphaned ? before.policies.filter((policy) => Object.hasOwn(config.escalations, policy)) : [];
  incident.targets = [...new Set([...keptTargets, ...routes.flatMap(({ targets }) => targets)])];
  incident.policies = [...new Set([...keptPolicies, ...policiesAfter({ ...before, policies: [] }, routes)])];

  const newChats = await followChats(tx, config, incident);
  await saveIncident(tx, incident);
  await tellOfChange(tx, before, incident, newChats);
  await review(tx, config, id);
}

async function close(tx: Tx, config: OpsConfig, incident: Incident): Promise<void> {
  const { id } = incident;
  await commitDeed(tx, config, endedBy(incident, CONFIG.name, tx.now), CONFIG, {
    kind: "resolved",
    text: "its alerts are of a kind that opens no incident",
    say: (t) => t(`#${id} is closed: its alerts no longer open an incident.`, `#${id} 已关闭：其告警不再创建故障。`),
  });
}

/** Returns the chats that got its card. One that is no longer a target still hears the end of what it was told. */
async function followChats(tx: Tx, config: OpsConfig, incident: Incident): Promise<string[]> {
  const session = await sessionOf(tx, incident);
  const channels = [...tx.directory.channels.keys()];
  await tx
    .delete(sessionChats)
    .where(and(eq(sessionChats.sessionId, session.id), notInArray(sessionChats.channel, channels)));
  const [present, wanted] = [await audienceOf(tx, session), await chatsFor(tx, incident)];
  for (const chat of present) {
    if (chat.under && !wanted.some((other) => sameChat(chat, other))) await relaxPages(tx, session.id, chat);
  }
  if (!incident.toldAt || incident.silencedUntil) return [];
  const view = await viewOf(tx, config, incident, await survey(tx, incident.id, tx.now));
  return (await postCardToNewChats({ tx, incident, session }, view, present)).map(formatAddress);
}

async function tellOfChange(tx: Tx, before: Incident, incident: Incident, newChats: string[]): Promise<void> {
  const [was, is] = [before, incident].map(({ policies }) => policies.toSorted().join(", "));
  const changes = [
    newChats.length > 0 && `now posted to ${newChats.join(", ")}`,
    was !== is && (is ? `now escalates by ${is}` : `no longer escalates by ${was}`),
  ].filter(Boolean);
  if (changes.length > 0) await chronicle(tx, incident, { kind: "rerouted", text: changes.join("; ") });
  if (is || !was) return;
  const session = await sessionOf(tx, incident);
  const [admins, chats] = [await chatsFor(tx, { ...incident, targets: [] }), await audienceOf(tx, session)];
  await post(tx, {
    to: [...chats, ...admins.filter((admin) => !chats.some((chat) => sameChat(chat, admin)))],
    kind: "notice",
    sessionId: session.id,
    say: (t) =>
      t(
        `⚠️ **#${incident.id}** no longer escalates: the config gives it no policy in place of ${literal(was)}.`,
        `⚠️ **#${incident.id}** 不再逐级通知：配置中没有可替代 ${literal(was)} 的升级策略。`,
      ),
  });
}
