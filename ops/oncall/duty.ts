import type { Directory } from "../../core/chat/directory.ts";
import type { TargetResolver } from "../../core/chat/targets.ts";
import type { Db } from "../../core/db/store.ts";
import { firstAnswer } from "../../core/util/collections.ts";
import type { NamedRota, Rotas } from "./config.ts";
import { peopleOf } from "./definition.ts";
import { absencesDuring, configuredRoster, rosterDuring } from "./roster.ts";
import { allRotas, feedOf, rotaNamed } from "./rotas.ts";
import { type Roster, standingAt } from "./shifts.ts";

/** Whom a rota offers to be paged. None of them is away or covered. */
export interface Cover {
  /** Absent in a gap. */
  primary?: string;
  backup?: string;
  /** The rota's other people, in the order to try them. */
  reserves: string[];
}

const rosterAt = (db: Db, rota: NamedRota, time: Date) =>
  rosterDuring(db, rota, { fromMs: time.getTime(), untilMs: time.getTime() + 1 });

/** `lastResort` is for a gap that no layer has anybody for, as between the events of a feed. */
function coverIn(roster: Roster, time: Date, lastResort: string[]): Cover {
  const { primary, others, away } = standingAt(roster, time.getTime());
  const [backup, ...reserves] = primary || others.length > 0 ? others : lastResort.filter((name) => !away.has(name));
  return { primary, backup, reserves };
}

export async function coverAt(db: Db, rotas: Rotas, id: string, time: Date): Promise<Cover> {
  const rota = rotaNamed(rotas, id);
  const [roster, feed] = await Promise.all([rosterAt(db, rota, time), feedOf(db, rota)]);
  return coverIn(roster, time, [...new Set([...(feed?.people ?? []), ...peopleOf(rota)])]);
}

/** By the config alone, which knows nothing of earlier edits, a feed's events, absences or overrides made elsewhere. */
export function configuredCoverAt(rotas: Rotas, id: string, time: Date): Cover {
  const rota = rotaNamed(rotas, id);
  return coverIn(configuredRoster(rota, time), time, peopleOf(rota));
}

/** Those who must not be paged: whoever is away, or has given away their shift and is on call nowhere else. */
export async function offDutyAt(db: Db, rotas: Rotas, time: Date): Promise<Set<string>> {
  const [absent, rosters] = await Promise.all([
    absencesDuring(db, { from: time, until: time }),
    Promise.all(allRotas(rotas).map((rota) => rosterAt(db, rota, time))),
  ]);
  const standings = rosters.map((roster) => standingAt(roster, time.getTime()));
  const isOnCall = (name: string) => standings.some(({ primary }) => primary === name);
  const covered = standings.flatMap(({ covered }) => covered).filter((name) => !isOnCall(name));
  return new Set([...absent.map(({ person }) => person), ...covered]);
}

const BACKUP = "/backup";

/** Reads what follows `oncall:` in a target. */
export function rotaInTarget(name: string): { id: string; wantsBackup: boolean } {
  const wantsBackup = name.endsWith(BACKUP);
  return { id: wantsBackup ? name.slice(0, -BACKUP.length) : name, wantsBackup };
}

/** The person that a target means, and then those to try in their place. */
const inOrderFor = ({ primary, backup, reserves }: Cover, wantsBackup: boolean): string[] =>
  (wantsBackup ? [backup, ...reserves, primary] : [primary, backup, ...reserves]).flatMap((name) => name ?? []);

export const onCallTargets = (rotas: Rotas, directory: Directory): TargetResolver => ({
  names: Object.keys(rotas).flatMap((id) => [id, id + BACKUP]),
  async resolve(db, name, now) {
    const { id, wantsBackup } = rotaInTarget(name);
    // An incident keeps its targets, which may outlive a rota.
    if (!Object.hasOwn(rotas, id)) return [];
    const asTarget = (person: string) => `person:${person}`;
    const inTurn = inOrderFor(await coverAt(db, rotas, id, now), wantsBackup).map((person) => [asTarget(person)]);
    const reach = async (targets: string[]) => {
      const chats = await directory.resolve(db, targets, now);
      return chats.length > 0 ? chats : undefined;
    };
    const chats = await firstAnswer(inTurn, reach);
    if (chats) return chats;
    // With all of the rota away it is the admins' turn. If they are away too, a holiday is cut short.
    const away = (await absencesDuring(db, { from: now, until: now })).map(({ person }) => asTarget(person));
    const admins = directory.admins().filter((admin) => !away.includes(admin));
    return (await firstAnswer([admins, peopleOf(rotaNamed(rotas, id)).map(asTarget), directory.admins()], reach)) ?? [];
  },
});
