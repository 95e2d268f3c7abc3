import type { Db } from "../../core/db/store.ts";
import type { Rotas } from "./config.ts";
import { rotaNamed, stintAt } from "./rotas.ts";
import { shiftNumberAt, turnsFrom } from "./shifts.ts";

/** Whom a rota offers to be paged. None of them is away or covered. */
export interface Cover {
  /** Absent in a gap. */
  primary?: string;
  backup?: string;
  /** The rota's other people, in the order to try them. */
  reserves: string[];
}

export async function coverAt(db: Db, rotas: Rotas, id: string, time: Date): Promise<Cover> {
  const rota = rotaNamed(rotas, id);
  const { person } = await stintAt(db, rota, time);
  const turns = turnsFrom(rota, Math.max(0, shiftNumberAt(rota, time)));
  return { primary: person, reserves: turns.slice(1).filter((name) => name !== person) };
}

/** Those who must not be paged: whoever is away, or has given away their shift and is on call nowhere else. */
export async function offDutyAt(db: Db, rotas: Rotas, time: Date): Promise<Set<string>> {
  const [rostered, onCall] = [new Set<string>(), new Set<string>()];
  for (const id of Object.keys(rotas)) {
    const rota = rotaNamed(rotas, id);
    rostered.add(turnsFrom(rota, shiftNumberAt(rota, time))[0] ?? "");
    onCall.add((await stintAt(db, rota, time)).person);
  }
  return new Set([...rostered].filter((name) => !onCall.has(name)));
}

/** Everybody whom a rota may put on call. */
export const peopleOf = ({ people, overrides }: Rotas[string]): string[] => [
  ...new Set([...people, ...overrides.map(({ person }) => person)]),
];
