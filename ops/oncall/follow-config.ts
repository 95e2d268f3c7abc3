import { and, eq, gt, isNull, notInArray, sql } from "drizzle-orm";
import type { Directory } from "../../core/chat/directory.ts";
import type { Job } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { nextHandover } from "./carry-on.ts";
import type { NamedRota } from "./config.ts";
import { copyEvents, copyOverrides, endCopies } from "./copies.ts";
import { absencesDuring, NEVER, rosterDuring, versionsFrom } from "./roster.ts";
import { HANDOVER_JOB, lockRota } from "./rotas.ts";
import { spanOf } from "./spans.ts";
import { absences, feeds, NOT_TRIED, rotaStates } from "./tables.ts";
import { endLayers, followLayers, namesIn } from "./versions.ts";

const FOLLOW_JOB = "rota-config";

export function canBePaged({ people }: Directory, name: string): boolean {
  const { accounts = [], contacts = [] } = people.get(name) ?? {};
  return accounts.length + contacts.length > 0;
}

/** For a change that bears on every rota. It is taken before the lock of any one of them. */
export const lockAllRotas = (tx: Tx) => tx.execute(sql`select pg_advisory_xact_lock(hashtext('dutyroom rotas'))`);

/** Whoever has left the config is away from now on, so the next person covers and the past still shows them. */
async function markLeavers(tx: Tx, rotas: NamedRota[]): Promise<void> {
  const ahead = { from: tx.now, until: NEVER };
  const rosters = await Promise.all(rotas.map((rota) => rosterDuring(tx, rota, spanOf(ahead))));
  const named = rosters.flatMap(({ versions, events, overrides }) => [
    ...versions.flatMap(({ layers }) => namesIn(layers)),
    ...[...events, ...overrides].flatMap(({ person, followers = [] }) => [person, ...followers]),
  ]);
  const leavers = [...new Set(named)].filter((name) => !canBePaged(tx.directory, name));
  const marked = (await absencesDuring(tx, ahead)).filter(({ by }) => by === null).map(({ person }) => person);
  if (marked.some((person) => !leavers.includes(person))) {
    const isOver = and(isNull(absences.by), gt(absences.until, tx.now), notInArray(absences.person, leavers));
    await tx.update(absences).set({ until: tx.now }).where(isOver);
  }
  for (const person of leavers) if (!marked.includes(person)) await tx.insert(absences).values({ person, ...ahead });
}

/** A feed that is added to a rota is an edit like any other, so its events wait for the hand-over. */
async function expectFeed(tx: Tx, rota: NamedRota, isNewRota: boolean): Promise<void> {
  const [running, pending] = await versionsFrom(tx, { rota: rota.id, from: tx.now });
  const heldUntil = isNewRota || !running ? null : (pending?.from ?? nextHandover(running.layers, [], tx.now, []));
  await tx
    .insert(feeds)
    .values({ rota: rota.id, settings: NOT_TRIED, triedAt: tx.now, heldUntil })
    .onConflictDoNothing();
}

/** Brings what is stored in line with the config, from now on. A rota that only lacks its secret is left as it is. */
export async function followRotas(tx: Tx, rotas: NamedRota[], disabled: string[] = []): Promise<void> {
  await lockAllRotas(tx);
  for (const rota of rotas) {
    const isNew = await followLayers(tx, rota, (name) => !canBePaged(tx.directory, name));
    await copyOverrides(tx, rota, isNew);
    if (rota.feed_url) await expectFeed(tx, rota, isNew);
    await lockRota(tx, rota);
  }
  for (const { rota } of await tx.select({ rota: feeds.rota }).from(feeds)) {
    if (disabled.includes(rota) || rotas.some(({ id, feed_url }) => id === rota && feed_url)) continue;
    await copyEvents(tx, rota, []);
    await tx.delete(feeds).where(eq(feeds.rota, rota));
  }
  const isGone = notInArray(rotaStates.rota, [...rotas.map(({ id }) => id), ...disabled]);
  for (const { rota } of await tx.select({ rota: rotaStates.rota }).from(rotaStates).where(isGone))
    if (await endLayers(tx, rota)) await endCopies(tx, rota);
  await markLeavers(tx, rotas);
  tx.publish({ type: "nudge", job: HANDOVER_JOB });
}

/**
 * Each gateway stores a config once, as it loads it, so two that differ for a while do not keep undoing each other. It
 * does so again each new year, to list another year's holidays.
 */
export function followConfig(runtime: Runtime, rotas: NamedRota[]): Job {
  let storedIn: number | undefined;
  return {
    name: FOLLOW_JOB,
    role: "gateway",
    everyMs: MINUTE_MS,
    async run() {
      const year = runtime.clock.now().getUTCFullYear();
      if (storedIn === year || runtime.directory.isOutdated) return;
      const disabled = runtime.disabled.flatMap(({ section, id }) => (section === "rotas" ? id : []));
      await transact(runtime, (tx) => followRotas(tx, rotas, disabled));
      storedIn = year;
    },
  };
}

/** Resolves once this process's config is stored, for work that must not see the rotas as they were before it. */
export const configStored = ({ background }: Runtime): Promise<void> => background.runNow(FOLLOW_JOB);
