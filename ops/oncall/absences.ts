import { and, eq, gt, isNotNull } from "drizzle-orm";
import { audit } from "../../core/audit/audit.ts";
import { literal } from "../../core/chat/markdown.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { notify } from "../../core/outbox/post.ts";
import { demandRightToRota } from "../../core/people/teams.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { grouped } from "../../core/util/collections.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import type { Translate, Worded } from "../../core/util/language.ts";
import type { NamedRota, Rotas } from "./config.ts";
import { peopleOf } from "./definition.ts";
import { lockAllRotas } from "./follow-config.ts";
import { demandPageable, overrideRequest, periodAhead, type Wanted } from "./overrides.ts";
import { absencesDuring, NEVER, rosterAround } from "./roster.ts";
import { allRotas, HANDOVER_JOB } from "./rotas.ts";
import { stintsBetween } from "./shifts.ts";
import { common, datesOf, latest, spanOf } from "./spans.ts";
import { type Absence, absences } from "./tables.ts";
import { describeAbsence, describeGaps, describePeriods, type Period } from "./wording.ts";

export const absenceRequest = overrideRequest.extend({
  person: overrideRequest.shape.person.optional().describe("Default: whoever asks"),
});

/** That of the first rota that names them. */
export function zoneOf(rotas: Rotas, person: string): string {
  const all = Object.values(rotas);
  const rota = all.find((one) => peopleOf(one).includes(person)) ?? all[0];
  return rota?.layers.find(({ people }) => people.includes(person))?.timezone ?? rota?.timezone ?? "UTC";
}

export const comingAbsences = async (db: Db, now: Date): Promise<Absence[]> =>
  (await absencesDuring(db, { from: now, until: NEVER })).filter(({ by }) => by !== null);

/** Tells a person in their direct chat, in plain text. */
export async function tellPerson(tx: Tx, person: string, say: Worded<string>): Promise<void> {
  await notify(tx, await tx.directory.resolve(tx, [`person:${person}`], tx.now), (t) => literal(say(t)));
}

interface Covering {
  rota: NamedRota;
  /** Null where that leaves a gap. */
  by: string | null;
  periods: Period[];
}

/** Who takes the person's time in each rota, were they away for `period` on top of what is stored. */
async function coverFor(tx: Tx, rotas: Rotas, person: string, { from, until }: Period): Promise<Covering[]> {
  const away = { person, ...spanOf({ from, until }) };
  const ofEach = allRotas(rotas).map(async (rota) => {
    const roster = await rosterAround(tx, rota, from, until);
    const without = { ...roster, absences: [...roster.absences, away] };
    const theirs = [...stintsBetween(roster, from, until)].filter((stint) => stint.person === person);
    const pieces = theirs.flatMap((stint) => {
      const lost = common(spanOf(stint), away);
      const taken = [...stintsBetween(without, new Date(lost.fromMs), new Date(lost.untilMs - 1))];
      return taken.map((other) => ({ by: other.person, ...datesOf(common(spanOf(other), lost)) }));
    });
    return [...grouped(pieces, ({ by }) => by)].map(([by, periods]) => ({ rota, by, periods }));
  });
  return (await Promise.all(ofEach)).flat();
}

/** People speak for themselves. For somebody else it takes the right to each rota that they are in. */
function demandRight(tx: Tx, rotas: Rotas, person: string, covers: Covering[], actors: Actor[]): void {
  if (actors.some((actor) => tx.directory.personOf(actor)?.name === person)) return;
  for (const rota of allRotas(rotas)) {
    const isIn = peopleOf(rota).includes(person) || covers.some((cover) => cover.rota.id === rota.id);
    if (isIn) demandRightToRota(tx.directory, rota.id, ...actors);
  }
}

const timesOf = ({ rota, periods }: Covering, t: Translate) => describePeriods(periods, rota.timezone, t);

export async function addAbsence(
  tx: Tx,
  rotas: Rotas,
  wanted: Partial<Wanted> & Pick<Wanted, "until">,
  actor: Actor,
  approvers: Actor[] = [],
): Promise<{ absence: Absence; summary: Worded<string> }> {
  const me = tx.directory.personOf(actor)?.name;
  const person = wanted.person ?? me ?? actor.name;
  demandPageable(tx.directory, person);
  const period = periodAhead(wanted, tx.now);
  await lockAllRotas(tx);
  const covers = await coverFor(tx, rotas, person, period);
  demandRight(tx, rotas, person, covers, [actor, ...approvers]);
  const absence = theRow(
    await tx
      .insert(absences)
      .values({ person, ...period, by: actor.name })
      .returning(),
  );
  await record(tx, actor, "absence.added", absence);

  for (const cover of covers) {
    if (!cover.by) continue;
    await tellPerson(tx, cover.by, (t) =>
      t(
        `${person} is away, so you are on call in ${cover.rota.id}: ${timesOf(cover, t)}.`,
        `${person} 请假，由你在 ${cover.rota.id} 值班：${timesOf(cover, t)}。`,
      ),
    );
  }
  const summary: Worded<string> = (t) => {
    const lines = covers.map((cover) => {
      const { rota, by, periods } = cover;
      if (!by) return `${rota.id}: ${describeGaps(periods, rota.timezone)(t)}`;
      return t(`${rota.id}: ${by} covers ${timesOf(cover, t)}.`, `${rota.id}：由 ${by} 代班，${timesOf(cover, t)}。`);
    });
    return [describeAbsence(absence, zoneOf(rotas, person))(t), ...lines].join("\n");
  };
  if (person !== me) await tellPerson(tx, person, summary);
  return { absence, summary };
}

/** One that has begun ends now, so the calendar still shows who covered. */
export async function cancelAbsence(tx: Tx, rotas: Rotas, id: number, actor: Actor, approvers: Actor[] = []) {
  await lockAllRotas(tx);
  const isIt = and(eq(absences.id, id), gt(absences.until, tx.now), isNotNull(absences.by));
  const [absence] = await tx.select().from(absences).where(isIt);
  if (!absence) {
    throw new WordedRefusal(404, "no_such_absence", (t) =>
      t(`There is no current or coming absence ${id}. /away lists them.`, `没有编号为 ${id} 的请假，可用 /away 查看。`),
    );
  }
  const { person, from, until } = absence;
  demandRight(tx, rotas, person, [], [actor, ...approvers]);
  if (from >= tx.now) await tx.delete(absences).where(isIt);
  else await tx.update(absences).set({ until: tx.now }).where(isIt);
  await record(tx, actor, "absence.cancelled", absence);

  for (const cover of await coverFor(tx, rotas, person, { from: latest(from, tx.now), until })) {
    if (!cover.by) continue;
    await tellPerson(tx, cover.by, (t) =>
      t(
        `${person} is not away after all, so you need not cover ${cover.rota.id}: ${timesOf(cover, t)}.`,
        `${person} 已销假，你无需在 ${cover.rota.id} 代班：${timesOf(cover, t)}。`,
      ),
    );
  }
  if (tx.directory.personOf(actor)?.name === person) return;
  await tellPerson(
    tx,
    person,
    (t) =>
      t(`${actor.name} cancelled this. `, `${actor.name} 取消了这次请假。`) +
      describeAbsence(absence, zoneOf(rotas, person))(t),
  );
}

async function record(tx: Tx, actor: Actor, action: string, { id, person, from, until }: Absence): Promise<void> {
  await audit(tx, { actor, action, details: { id, person, from: from.toISOString(), until: until.toISOString() } });
  tx.publish({ type: "nudge", job: HANDOVER_JOB });
}
