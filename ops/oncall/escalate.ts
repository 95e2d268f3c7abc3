import { and, eq, inArray, isNotNull, lte, ne, or, sql } from "drizzle-orm";
import { later, SECOND_MS } from "../../core/clock.ts";
import { isStoreUnavailable } from "../../core/db/unavailable.ts";
import { newTraceId, withTrace } from "../../core/log.ts";
import { reachOf, withdraw } from "../../core/outbox/reach.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime.ts";
import type { OpsConfig } from "../config.ts";
import { chronicle, lockIncident } from "../incidents/incidents.ts";
import { incidents } from "../incidents/tables.ts";
import type { Policy } from "./config.ts";
import { dropRefusingChat, mention, messageDirectly, type Paging } from "./pages.ts";
import { rotaNamed, stintAt } from "./rotas.ts";
import { shiftNumberAt, turnsFrom } from "./shifts.ts";
import { type Escalation, escalations } from "./tables.ts";

type Step = Pick<Escalation, "paged" | "account" | "awaiting">;

export function escalateWhenDue(runtime: Runtime, config: OpsConfig): void {
  const { db, clock, log, background } = runtime;
  const policies = Object.keys(config.escalations);
  if (policies.length === 0) return;
  const isUnanswered = and(
    ne(incidents.status, "resolved"),
    isNotNull(incidents.pagedAt),
    inArray(incidents.escalation, policies),
  );
  const isOutdated = sql`${escalations.pagedAt} is distinct from ${incidents.pagedAt}`;
  const isItsIncident = eq(escalations.incidentId, incidents.id);

  background.add({
    name: "escalations",
    everyMs: SECOND_MS,
    exclusive: true,
    async run() {
      const running = db
        .select({ id: incidents.id })
        .from(escalations)
        .innerJoin(incidents, isItsIncident)
        .where(or(isOutdated, isNotNull(escalations.awaiting), lte(escalations.dueAt, clock.now())));
      const due = await db
        .select({ id: incidents.id })
        .from(incidents)
        .leftJoin(escalations, isItsIncident)
        .where(and(isUnanswered, isOutdated))
        .union(running);
      for (const { id } of due) {
        await withTrace(newTraceId(), () => transact(runtime, (tx) => escalate(tx, config, id))).catch((err) => {
          if (isStoreUnavailable(err)) throw err;
          log.error({ err, incident: id }, "Could not escalate an incident; it will be tried again");
        });
      }
    },
  });
}

/** Takes at most one step, and times the next from now, so downtime is not made up for with a burst. */
async function escalate(tx: Tx, config: OpsConfig, incidentId: number): Promise<void> {
  const incident = await lockIncident(tx, incidentId);
  if (!incident?.sessionId) return;
  const { pagedAt, sessionId } = incident;
  const isOurs = eq(escalations.incidentId, incidentId);
  const policy = config.escalations[incident.escalation ?? ""];
  if (!pagedAt || !policy) {
    await tx.delete(escalations).where(isOurs);
    return withdraw(tx, sessionId);
  }

  const [last] = await tx.select().from(escalations).where(isOurs);
  const paging = { tx, config, incident, sessionId };
  let step: Step | undefined;
  if (last?.pagedAt.getTime() !== pagedAt.getTime()) step = await nextPerson(paging, policy, []);
  else if (last.dueAt <= tx.now) step = await afterWaiting(paging, policy, last);
  else if (last.awaiting) {
    const reach = await reachOf(tx, last.awaiting);
    if (reach === "waiting") return;
    if (reach === "missed") {
      await dropRefusingChat(paging, last.awaiting);
      step = await afterMissing(paging, policy, last);
    }
    if (!step) await tx.update(escalations).set({ awaiting: null }).where(isOurs);
  }
  if (!step) return;
  const row = { ...step, incidentId, pagedAt, dueAt: later(tx.now, policy.step) };
  await tx.insert(escalations).values(row).onConflictDoUpdate({ target: escalations.incidentId, set: row });
}

async function afterWaiting(paging: Paging, policy: Policy, { paged, account }: Step): Promise<Step | undefined> {
  return (
    (account === null ? await tryAccount(paging, paged, 0) : undefined) ??
    (await nextPerson(paging, policy, paged)) ??
    nextPerson(paging, policy, [])
  );
}

/** Never begins a new round: when nobody can be reached, that waits for the step, or it would spin. */
async function afterMissing(paging: Paging, policy: Policy, { paged, account }: Step): Promise<Step | undefined> {
  const otherAccount = await tryAccount(paging, paged, account === null ? 0 : account + 1);
  if (otherAccount) return otherAccount;
  await chronicle(paging.tx, paging.incident, { kind: "escalated", text: `could not reach ${paged.at(-1)}` });
  return nextPerson(paging, policy, paged);
}

async function tryAccount(paging: Paging, paged: string[], account: number): Promise<Step | undefined> {
  const awaiting = await messageDirectly(paging, paged.at(-1) ?? "", account);
  return awaiting ? { paged, account, awaiting } : undefined;
}

async function nextPerson(paging: Paging, policy: Policy, before: string[]): Promise<Step | undefined> {
  const name = (await ladderOf(paging, policy)).find((person) => !before.includes(person));
  if (!name) return undefined;
  const paged = [...before, name];
  const awaiting = await mention(paging, name);
  return awaiting ? { paged, account: null, awaiting } : tryAccount(paging, paged, 0);
}

/** Read afresh for each person, so a hand-over or an override counts at once. */
async function ladderOf({ tx, config }: Paging, { notify }: Policy): Promise<string[]> {
  const named: string[] = [];
  const reserves: string[] = [];
  for (const [kind, name = ""] of notify.map((target) => target.split(":"))) {
    const rota = kind === "oncall" ? rotaNamed(config.rotas, name) : undefined;
    named.push(rota ? (await stintAt(tx, rota, tx.now)).person : name);
    // Whoever's shift it is comes last: if they are not on call already, they gave the time away.
    if (rota) reserves.push(...turnsFrom(rota, Math.max(0, shiftNumberAt(rota, tx.now)) + 1));
  }
  return [...named, ...reserves].filter((name) => tx.directory.people.get(name)?.accounts.length);
}
