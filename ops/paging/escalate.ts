import { and, eq, inArray, isNotNull, notBetween, notInArray, or, sql } from "drizzle-orm";
import { isStoreUnavailable } from "../../core/db/unavailable.ts";
import { reachOf, withdraw } from "../../core/outbox/reach.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { finds, fromNow, type Job, timeBy } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { later } from "../../core/util/clock.ts";
import { newTraceId, withTrace } from "../../core/util/log.ts";
import type { CardConfig } from "../incidents/config.ts";
import { chronicle, lockIncident } from "../incidents/incidents.ts";
import { incidents, isUnresolved } from "../incidents/tables.ts";
import { coverAt } from "../oncall/duty.ts";
import type { PagingConfig, Policy } from "./config.ts";
import { dropRefusingChat, mention, messageDirectly, type Paging } from "./pages.ts";
import { type Escalation, escalations } from "./tables.ts";

type Step = Pick<Escalation, "paged" | "account" | "awaiting">;

/** More than a round of any ladder, so no chat is left with an old page. */
const TAGS_KEPT = 50;

export function escalateWhenDue(runtime: Runtime, config: PagingConfig & CardConfig): Job {
  const { db, clock, log } = runtime;
  const policies = Object.keys(config.escalations);
  const hasPolicy = sql`${incidents.policies} ? ${escalations.policy}`;
  const isCurrent = and(eq(escalations.incidentId, incidents.id), eq(escalations.pagedAt, incidents.pagedAt));
  const isWanting = and(
    isUnresolved,
    isNotNull(incidents.pagedAt),
    sql`exists (
      select from jsonb_array_elements_text(${incidents.policies}) as wanted(policy)
      where ${inArray(sql`wanted.policy`, policies)}
        and not exists (select from ${escalations} where ${isCurrent} and ${escalations.policy} = wanted.policy))`,
  );
  const isOutdated = sql`(${isCurrent} and ${hasPolicy}) is not true`;
  const longestStepMs = Math.max(...Object.values(config.escalations).map(({ step }) => step));
  const isDue = notBetween(escalations.dueAt, fromNow(1), fromNow(longestStepMs));
  const running = db
    .select({ id: incidents.id })
    .from(escalations)
    .innerJoin(incidents, eq(escalations.incidentId, incidents.id))
    .where(or(isOutdated, isNotNull(escalations.awaiting), isDue));
  const due = db.select({ id: incidents.id }).from(incidents).where(isWanting).union(running);

  return {
    name: "escalations",
    role: "gateway",
    when: finds(due),
    exclusive: true,
    async run() {
      for (const { id } of await due.execute(timeBy(clock))) {
        await withTrace(newTraceId(), () => transact(runtime, (tx) => escalate(tx, config, id))).catch((err) => {
          if (isStoreUnavailable(err)) throw err;
          log.error({ err, incident: id }, "Could not escalate an incident; it will be tried again");
        });
      }
    },
  };
}

async function escalate(tx: Tx, config: PagingConfig & CardConfig, incidentId: number): Promise<void> {
  const incident = await lockIncident(tx, incidentId);
  if (!incident?.sessionId) return;
  const { pagedAt, sessionId } = incident;
  const inForce = Object.entries(config.escalations).filter(([id]) => pagedAt && incident.policies.includes(id));
  const isOurs = eq(escalations.incidentId, incidentId);
  const policies = inForce.map(([id]) => id);
  const isOver = notInArray(escalations.policy, policies);
  const ended = await tx.delete(escalations).where(and(isOurs, isOver)).returning();
  const endedTags = ended.flatMap(({ tags }) => tags);
  const isTagged = inForce.length === 0 ? isNotNull(outbox.tag) : inArray(outbox.tag, endedTags);
  if (ended.length > 0) await withdraw(tx, and(eq(outbox.sessionId, sessionId), isTagged));
  if (!pagedAt) return;

  const running = await tx.select().from(escalations).where(isOurs);
  for (const [id, policy] of inForce) {
    const last = running.find((row) => row.policy === id);
    const paging = { tx, config, incident, sessionId, tags: last?.tags ?? [] };
    const row = await nextStep(paging, policy, last?.pagedAt.getTime() === pagedAt.getTime() ? last : undefined);
    if (!row) continue;
    const values = { ...row, incidentId, policy: id, pagedAt, tags: paging.tags.slice(-TAGS_KEPT) };
    const target = [escalations.incidentId, escalations.policy];
    await tx.insert(escalations).values(values).onConflictDoUpdate({ target, set: values });
  }
}

/** Takes at most one step, and times the next from now, so downtime is not made up for with a burst. */
async function nextStep(paging: Paging, policy: Policy, last: Escalation | undefined) {
  const { tx } = paging;
  const dueAt = later(tx.now, policy.step);
  const timed = (step: Step | undefined) => step && { ...step, dueAt };
  if (!last) return timed(await nextPerson(paging, policy, []));
  if (last.dueAt <= tx.now) return timed(await afterWaiting(paging, policy, last));
  // The clock was set back, or the step was shortened.
  if (last.dueAt > dueAt) return { ...last, dueAt };
  if (!last.awaiting) return undefined;
  const reach = await reachOf(tx, last.awaiting);
  if (reach === "waiting") return undefined;
  if (reach === "reached") return { ...last, awaiting: null };
  await dropRefusingChat(paging, last.awaiting);
  return timed(await afterMissing(paging, policy, last)) ?? { ...last, awaiting: null };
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
    const cover = kind === "oncall" ? await coverAt(tx, config.rotas, name, tx.now) : { primary: name, reserves: [] };
    if (cover.primary) named.push(cover.primary);
    reserves.push(...cover.reserves);
  }
  return [...named, ...reserves].filter((name) => tx.directory.people.get(name)?.accounts.length);
}
