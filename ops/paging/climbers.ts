import { isDeepStrictEqual } from "node:util";
import { and, eq, inArray, ne } from "drizzle-orm";
import { withdraw } from "../../core/outbox/reach.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { beginClimb, climbOn, hasFailed } from "./climb.ts";
import type { PagingConfig } from "./config.ts";
import { incidentSubject, noteEscalation, type Paging } from "./pages.ts";
import { ladderOf } from "./rules.ts";
import { type Climb, climbs } from "./tables.ts";

/** The people whom one page is climbing for. Policies that name the same person share the climb. */
export class Climbers {
  readonly #paging: Paging & { config: PagingConfig };
  readonly #pagedAt: Date;
  readonly #climbs = new Map<string, Climb>();

  constructor(paging: Paging & { config: PagingConfig }, pagedAt: Date) {
    this.#paging = paging;
    this.#pagedAt = pagedAt;
  }

  /** Drops those of an earlier page, and takes each of the others as far as it is due. */
  async carryOn(isOffDuty: (person: string) => Promise<boolean>): Promise<void> {
    const { tx, incident } = this.#paging;
    const isOurs = eq(climbs.incidentId, incident.id);
    const outdated = await tx
      .delete(climbs)
      .where(and(isOurs, ne(climbs.pagedAt, this.#pagedAt)))
      .returning();
    const tags = outdated.flatMap(({ attempts }) => attempts.map(({ tag }) => tag));
    if (tags.length > 0) await withdraw(tx, inArray(outbox.tag, tags));

    for (const before of await tx.select().from(climbs).where(isOurs)) {
      this.#climbs.set(before.person, before);
      if (!before.isWaiting && !before.dueAt) continue;
      const rest = (await isOffDuty(before.person)) ? { rungs: [], dueAt: null } : {};
      const after = await climbOn(tx, incidentSubject(this.#paging), { ...before, ...rest });
      // It is looked at each second while a call rings.
      if (!isDeepStrictEqual({ ...before, ...after }, before)) await this.#save(after);
    }
  }

  /** Somebody who is still on their way up goes on from there, or a ladder longer than a round would never be finished. */
  async begin(person: string): Promise<void> {
    const { tx, config, incident } = this.#paging;
    const under = this.#climbs.get(person);
    if (under && (under.rungs.length > 0 || under.steppedAt.getTime() === tx.now.getTime())) return;
    const ladder = ladderOf(config, person, incident.severity);
    await this.#save(await beginClimb(tx, incidentSubject(this.#paging), person, ladder));
  }

  allFailed(people: string[]): boolean {
    return people.every((person) => {
      const climb = this.#climbs.get(person);
      return climb !== undefined && hasFailed(climb);
    });
  }

  async #save(climb: Climb): Promise<void> {
    const { tx, incident } = this.#paging;
    this.#climbs.set(climb.person, climb);
    const values = { ...climb, incidentId: incident.id, pagedAt: this.#pagedAt };
    const target = [climbs.incidentId, climbs.person];
    await tx.insert(climbs).values(values).onConflictDoUpdate({ target, set: values });
    if (hasFailed(climb)) await noteEscalation(this.#paging, `could not reach ${climb.person}`);
  }
}
